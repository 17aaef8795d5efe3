#include "model/timing.h"

#include "base/embedded.h"
#include "language/parser.h"

#include <math.h>
#include <string.h>

enum { VERSION = 1 };
static const double MOST_TICKS = 1e9;

static double *constant_named(Timing *timing, const char *name)
{
    const struct {
        const char *name;
        double *value;
    } constants[] = {
        {"match", &timing->match},
        {"add", &timing->add},
        {"store", &timing->store},
        {"packet", &timing->packet},
        {"execute", &timing->execute},
        {"operation", &timing->operation},
        {"output", &timing->output},
        {"hop", &timing->hop},
        {"crossing", &timing->crossing},
        {"link", &timing->link},
        {"module_cores", &timing->module_cores},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++)
        if (g_ascii_strcasecmp(constants[i].name, name) == 0)
            return constants[i].value;
    return NULL;
}

// Reads "= VALUE;".
static double value_of(Parser *parser)
{
    dfl_expect(&parser->lexer, LEX_EQUAL);
    double value = dfl_constant_of(parser, dfl_typed_expression(parser, TYPE_REAL, "it")).real;
    dfl_expect(&parser->lexer, LEX_SEMICOLON);
    return value;
}

static void read_constant(Parser *parser, Timing *timing)
{
    Place place = dfl_place(parser);
    const char *name = dfl_name(parser, "the name of a constant");
    double *constant = constant_named(timing, name);
    if (!constant)
        dfl_fail(&parser->lexer, place, "there is no constant '%s'; `buran timing` lists them",
                 name);
    double value = *constant = value_of(parser);
    if (!(value >= 0 && value <= MOST_TICKS))
        dfl_fail(&parser->lexer, place, "'%s' must be from 0 to %g", name, MOST_TICKS);
    if (constant == &timing->module_cores && (value < 1 || value != trunc(value)))
        dfl_fail(&parser->lexer, place, "a module has a whole number of cores, and at least one");
}

static void read_constants(Parser *parser, void *timing)
{
    Place place = dfl_place(parser);
    if (!dfl_accept_word(&parser->lexer, "version") || value_of(parser) != VERSION)
        dfl_fail(&parser->lexer, place, "a timing file starts with 'version = %d;'", VERSION);
    while (parser->lexer.current.kind != LEX_END_OF_FILE)
        read_constant(parser, timing);
}

bool buran_read_timing(const char *path, Timing *timing, GError **error)
{
    g_autoptr(Program) empty = dfl_program_new();
    Parser parser;
    dfl_parser_init(&parser, empty, &empty->arena);
    buran_lines_of_text(&parser.lexer.lines, "default.timing", buran_timing_text,
                        strlen(buran_timing_text));
    if (!dfl_parser_run(&parser, read_constants, timing, error))
        return false;
    dfl_parser_init(&parser, empty, &empty->arena);
    return !path || (buran_lines_open(&parser.lexer.lines, path, error) &&
                     dfl_parser_run(&parser, read_constants, timing, error));
}
