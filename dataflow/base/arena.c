#include "base/arena.h"

#include "base/pages.h"

#include <glib.h>
#include <string.h>

// A model may have an arena for each of thousands of cores, so chunks start small.
enum { FIRST_CHUNK = 512, LARGEST_CHUNK = 16 << 20 };

typedef struct ArenaChunk {
    struct ArenaChunk *older;
    char bytes[];
} Chunk;

static void add_chunk(Arena *arena, size_t bytes)
{
    arena->size = MAX(bytes, CLAMP(2 * arena->size, FIRST_CHUNK, LARGEST_CHUNK));
    Chunk *chunk = g_malloc(sizeof *chunk + arena->size);
    buran_ask_for_huge_pages(chunk, arena->size);
    chunk->older = arena->newest;
    arena->newest = chunk;
    arena->used = 0;
}

void *buran_arena_take(Arena *arena, size_t bytes)
{
    bytes = (bytes + 7) & ~(size_t)7;
    if (!arena->newest || bytes > arena->size - arena->used)
        add_chunk(arena, bytes);
    arena->used += bytes;
    return memset(arena->newest->bytes + arena->used - bytes, 0, bytes);
}

const char *buran_arena_copy(Arena *arena, const char *text)
{
    size_t bytes = strlen(text) + 1;
    return memcpy(buran_arena_take(arena, bytes), text, bytes);
}

static void free_chunks(Chunk *chunk)
{
    while (chunk) {
        Chunk *older = chunk->older;
        g_free(chunk);
        chunk = older;
    }
}

void buran_arena_reset(Arena *arena)
{
    if (arena->newest)
        free_chunks(g_steal_pointer(&arena->newest->older));
    arena->used = 0;
}

void buran_arena_free(Arena *arena)
{
    free_chunks(arena->newest);
    *arena = (Arena){0};
}
