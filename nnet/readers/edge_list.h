// Edge lists: lines of "FROM TO [WEIGHT] [feedback]", and lines that begin with @ and describe the
// neurons. docs/nnet-formats.md has the whole format.
#pragma once

#include "common/table.h"
#include "model/network.h"

// Reads a table that has just been opened.
Network *edge_list_read(Table *table, GError **error);
