// Many small objects that are freed together. A zeroed arena is empty.
#pragma once

#include <stddef.h>

typedef struct {
    struct ArenaChunk *newest;
    size_t used, size; // of that chunk
} Arena;

// Zeroed, and aligned to 8 bytes.
void *buran_arena_take(Arena *arena, size_t bytes) __attribute__((returns_nonnull));
const char *buran_arena_copy(Arena *arena, const char *text);
// Forgets the objects, and keeps some room.
void buran_arena_reset(Arena *arena);
void buran_arena_free(Arena *arena);

#define ARENA_NEW(arena, Type) ((Type *)buran_arena_take(arena, sizeof(Type)))
