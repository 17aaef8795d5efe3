#include "ir/source.h"

#include <stdlib.h>
#include <string.h>

const Token *source_token_at(const Source *source, size_t offset)
{
    size_t low = 0, high = source->token_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (source->tokens[middle].end > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return &source->tokens[low];
}

const Token *source_token_before(const Source *source, size_t offset)
{
    const Token *next = source_token_at(source, offset);
    return next == source->tokens ? NULL : next - 1;
}

bool source_token_is(const Source *source, const Token *token, const char *text)
{
    return token && token->end - token->begin == strlen(text) &&
           memcmp(source->text + token->begin, text, strlen(text)) == 0;
}

size_t source_directive_index(const Source *source, size_t offset)
{
    size_t low = 0, high = source->directives->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const Directive *directive = source->directives->pdata[middle];
        if (directive->begin >= offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

bool directive_word_is(const Directive *directive, size_t index, const char *text)
{
    return index < directive->words->len && g_str_equal(directive->words->pdata[index], text);
}

static int compare_with_name(const void *name, const void *element)
{
    return strcmp(name, *(const char *const *)element);
}

bool source_defines(const Source *source, const char *name)
{
    return source->macros->len && bsearch(name, source->macros->pdata, source->macros->len,
                                          sizeof(void *), compare_with_name);
}

size_t next_line_start(const char *text, size_t length, size_t offset)
{
    while (offset < length && text[offset] != '\n' && text[offset] != '\r')
        offset++;
    bool is_pair = offset + 1 < length && text[offset] == '\r' && text[offset + 1] == '\n';
    return MIN(length, offset + 1 + is_pair);
}
