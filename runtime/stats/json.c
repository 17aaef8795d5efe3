#include "stats/json.h"

#include "base/fatal.h"

// The length of the well-formed UTF-8 sequence at the start, or 0.
static int sequence_bytes(const unsigned char *text, long bytes)
{
    static const long LEAST_CODE[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80)
        return 1;
    int length = *text >= 0xf8 ? 0 : *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : *text >= 0xc0 ? 2 : 0;
    long code = *text & (0x7f >> length);
    for (int i = 1; i < length; i++) {
        if (i >= bytes || (text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    return code < LEAST_CODE[length] || code > 0x10ffff || (code & ~0x7ff) == 0xd800 ? 0 : length;
}

void bpar_json_string(FILE *file, const char *text, long bytes)
{
    const unsigned char *next = (const unsigned char *)text, *end = next + bytes;
    fputc('"', file);
    while (next < end) {
        int length = sequence_bytes(next, end - next);
        if (!length || *next < ' ' || *next == '"' || *next == '\\')
            fprintf(file, "\\u%04x", length ? *next : 0xfffd);
        else
            fwrite(next, 1, length, file);
        next += length ? length : 1;
    }
    fputc('"', file);
}

void bpar_json_seconds(FILE *file, long nanoseconds)
{
    fprintf(file, "%ld.%09ld", nanoseconds / 1000000000, nanoseconds % 1000000000);
}

void bpar_json_microseconds(FILE *file, long nanoseconds)
{
    fprintf(file, "%ld.%03ld", nanoseconds / 1000, nanoseconds % 1000);
}

void bpar_text_open(bpar_text *self)
{
    self->file = open_memstream(&self->text, &self->bytes);
    BPAR_REQUIRE(self->file, "out of memory for a report");
}

void bpar_text_close(bpar_text *self)
{
    int failed = ferror(self->file);
    BPAR_REQUIRE(fclose(self->file) == 0 && !failed, "out of memory for a report");
    self->file = NULL;
}
