#include "base/error.h"

G_DEFINE_QUARK(bpar_nnet_error, nnet_error)
