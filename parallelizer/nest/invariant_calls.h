// A compiler works out tgamma(nu) itself if it knows nu, and rounds it better than the library
// does. It cannot know nu in a kernel, so such a call is made once, where the nest stands.
#pragma once

#include "nest/tree.h"

// Comes before any value is captured.
void move_invariant_calls(Nest *nest);
// Whether any was moved, once they are captured.
bool makes_invariant_calls(const Nest *nest);
// Whether an expression of the program's variables means the same, and is safe, where the nest
// stands.
bool can_stand_at_site(const Nest *nest, const Expr *expr);
