// Source files that the library carries as text, so that it needs none at run time.
#pragma once

extern const char buran_abi_text[], buran_arithmetic_text[], buran_timing_text[];
