// The output is kept until the last cue is answered, so that an error leaves none.
#include "sdm/command/command.h"

#include "common/memory.h"
#include "common/number.h"
#include "common/progress.h"
#include "sdm/command/vector_file.h"

#include <stdio.h>

// Of the results in one call.
enum { STEP_NUMBERS = 1 << 20, MOST_STEP = 8192 };

typedef struct {
    bpar_sdm *memory;
    int width; // the most numbers in a line
    gboolean is_raw, shows_confidence;
    GString *text;
} Reader;

// Returns where that many numbers may be written, each with a separator.
static char *make_room(GString *text, long numbers)
{
    size_t used = text->len;
    g_string_set_size(text, used + (numbers + 2) * (NUMBER_MOST_CHARACTERS + 1));
    return text->str + used;
}

static void end_line(GString *text, char *end)
{
    *end++ = '\n';
    g_string_truncate(text, end - text->str);
}

static char *format_position(char *text, uint32_t position)
{
    char *end = text + 1;
    for (uint32_t rest = position; rest >= 10; rest /= 10)
        end++;
    for (char *digit = end; digit > text; position /= 10)
        *--digit = (char)('0' + position % 10);
    return end;
}

static void print_recall(const Reader *reader, const bpar_sdm_recall *recall,
                         const uint32_t *positions)
{
    char *end = make_room(reader->text, recall->ones + 1);
    if (reader->shows_confidence)
        end += sprintf(end, "%.4f\t", recall->confidence);
    for (int i = 0; i < recall->ones; i++) {
        *end = ' ';
        end = format_position(end + (i > 0), positions[i]);
    }
    end_line(reader->text, end);
}

static bool read_decoded(const Reader *reader, const bpar_sdm_vectors *cues, bpar_sdm_error *cause)
{
    g_autofree bpar_sdm_recall *recalls = ZEROED_NEW(bpar_sdm_recall, cues->count + 1);
    g_autofree uint32_t *positions = ZEROED_NEW(uint32_t, cues->count * reader->width + 1);
    if (!bpar_sdm_read_batch(reader->memory, cues, recalls, positions, cause))
        return false;
    for (long i = 0; i < cues->count; i++)
        print_recall(reader, &recalls[i], positions + i * reader->width);
    return true;
}

static bool read_raw(const Reader *reader, const bpar_sdm_vectors *cues, bpar_sdm_error *cause)
{
    g_autofree float *raw = ZEROED_NEW(float, cues->count * reader->width + 1);
    if (!bpar_sdm_read_raw_batch(reader->memory, cues, raw, NULL, cause))
        return false;
    for (long i = 0; i < cues->count; i++) {
        char *end = make_room(reader->text, reader->width);
        for (int k = 0; k < reader->width; k++) {
            *end = ' ';
            end = number_format(end + (k > 0), raw[i * reader->width + k]);
        }
        end_line(reader->text, end);
    }
    return true;
}

static bool read_all(Reader *reader, const char *path, GError **error)
{
    g_auto(VectorFile) file = {0};
    if (!team_follow(team_rank() > 0 ||
                     vector_file_read(&file, path, bpar_sdm_parameters_of(reader->memory), error)))
        return false;
    bpar_sdm_facts facts = bpar_sdm_facts_of(reader->memory);
    reader->width = reader->is_raw ? facts.sums : facts.most_ones;
    long count = vector_file_count(&file);
    long step = MIN(divide_up(STEP_NUMBERS, reader->width), MOST_STEP);
    team_share(&count, sizeof count);
    for (long first = 0; first < count; first += step) {
        bpar_sdm_vectors cues = vector_file_slice(&file, first, step);
        bpar_sdm_error cause;
        if (!(reader->is_raw ? read_raw : read_decoded)(reader, &cues, &cause))
            return vector_file_relay(&file, first, &cause, error);
        progress_show("Recalling", first + cues.count, count);
    }
    progress_clear();
    fwrite(reader->text->str, 1, reader->text->len, stdout);
    return true;
}

bool read_command(char **words, GError **error)
{
    g_autofree char *decoder_name = NULL;
    g_autofree char *device_name = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    Reader reader = {.text = text};
    gboolean guesses = false, skips_cache = false;
    const GOptionEntry options[] = {
        {"decoder", 0, 0, G_OPTION_ARG_STRING, &decoder_name,
         "amp, cosamp or lp for CS-SDM; votes or signs for the others", "NAME"},
        {"confidence", 0, 0, G_OPTION_ARG_NONE, &reader.shows_confidence,
         "Begin each line with the confidence, from 0 to 1, and a tab", NULL},
        {"guess", 0, 0, G_OPTION_ARG_NONE, &guesses, "Print the best guess even if it is in doubt",
         NULL},
        {"raw", 0, 0, G_OPTION_ARG_NONE, &reader.is_raw, "Print the sums, not decoded", NULL},
        {"no-cache", 0, 0, G_OPTION_ARG_NONE, &skips_cache, "Decode every reading anew", NULL},
        DEVICE_OPTION(&device_name),
        G_OPTION_ENTRY_NULL};
    Usage usage = {
        "STORE CUES",
        "Prints a line for each cue: the recalled positions, or none if nothing matches.",
        .options = options};
    g_auto(GStrv) operands = NULL;
    int decoder;
    bpar_device device;
    if (!parse_words(words, &usage, 2, 2, &operands, error) ||
        !command_choose("decoder", decoder_name, decoder_names, &decoder, error) ||
        !device_parse(device_name, &device, error))
        return false;
    if (reader.is_raw && (decoder_name || guesses || reader.shows_confidence))
        return fail_usage(error, "--raw does not go with --decoder, --guess or --confidence");
    g_autoptr(bpar_sdm) memory = reader.memory = open_store(operands[0], 0, error);
    if (!memory)
        return false;
    bpar_sdm_error cause;
    if (!bpar_sdm_set_options(memory, &(bpar_sdm_options){decoder, guesses, skips_cache}, &cause))
        return fail_usage(error, "--decoder %s: %s", decoder_name, cause.message);
    return use_device(memory, device, error) && read_all(&reader, operands[1], error);
}
