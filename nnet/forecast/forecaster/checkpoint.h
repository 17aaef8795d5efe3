// A series and its forecaster in one file, which is replaced whole or not at all.
//
// The file is the line "bpar forecast checkpoint VERSION", an archive, and that archive's MD5 sum.
#pragma once

#include "forecast/forecaster/forecaster.h"

bool checkpoint_save(const char *path, Series *series, const bpar_rnn_design *design,
                     Forecaster *forecaster, GError **error);
// The series starts zeroed. The design must be the one that was saved.
Forecaster *checkpoint_load(const char *path, Series *series, const bpar_rnn_design *design,
                            GError **error);
