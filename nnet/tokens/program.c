#include "tokens/program.h"

static const char head[] =
    "module Network;\n"
    "type Link = (sample: word, source: dword, core: word, target: dword, home: word);\n"
    "type Cell = (sample: word, neuron: dword, core: word, fanout: dword, kind: word,\n"
    "             reported: byte);\n"
    "distribute FLD(core: 1);\n"
    "\n"
    "node Multiply(weight, signal: double): Link; dgrouped;\n"
    "begin\n"
    "  send <fsum> weight * signal to Activate.x {sample, target, home, 0, 0, 0};\n"
    "end;\n"
    "\n"
    "node Activate(x: double): Cell;\n"
    "var y, t: double;\n"
    "begin\n"
    "  y := x;\n";

static const char tail[] =
    "  if reported = 1 then send y to host {sample, neuron};\n"
    "  if fanout > 0 then send y to Multiply.signal {sample, neuron, core, 0, 0} <<fanout>>;\n"
    "end;\n"
    "endmod.\n";

// DFL has no erf. This is formula 7.1.26 of Abramowitz and Stegun, good to 1.5e-7.
static const char gelu[] = " t := 1 / (1 + 0.3275911 * abs(y) / sqrt(2));"
                           " t := t * (0.254829592 + t * (-0.284496736 + t * (1.421413741"
                           " + t * (-1.453152027 + t * 1.061405429))));"
                           " y := max(y, 0) - abs(y) / 2 * t * exp(-y * y / 2);";

static void append_activation(GString *text, const Activation *activation)
{
    static const char *const statements[] = {
        [ACTIVATION_CLIP] = "",
        [ACTIVATION_LEAKY_RELU] = " if y < 0 then y := t * y;",
        [ACTIVATION_ELU] = " if y < 0 then y := t * (exp(y) - 1);",
        [ACTIVATION_SIGMOID] = " y := 1 / (1 + exp(-y));",
        [ACTIVATION_TANH] = " y := tanh(y);",
        [ACTIVATION_EXP] = " y := exp(y);",
        [ACTIVATION_SOFTPLUS] = " y := max(y, 0) + ln(1 + exp(-abs(y)));",
        [ACTIVATION_GELU] = gelu,
        [ACTIVATION_GELU_BY_TANH] =
            " y := y / 2 * (1 + tanh(0.7978845608028654 * (y + 0.044715 * y * y * y)));",
    };
    if (activation->kind == ACTIVATION_LEAKY_RELU || activation->kind == ACTIVATION_ELU)
        g_string_append_printf(text, " t := %.9e;", activation->alpha);
    g_string_append(text, statements[activation->kind]);
    if (isfinite(activation->low))
        g_string_append_printf(text, " y := max(y, %.9e);", activation->low);
    if (isfinite(activation->high))
        g_string_append_printf(text, " y := min(y, %.9e);", activation->high);
}

static char *statements_of(const Layer *layer)
{
    GString *text = g_string_new("");
    if (layer->skips_zero_sums)
        g_string_append_printf(text, " if y <> 0 then y := y + (%.9e);", layer->bias[0]);
    append_activation(text, &layer->activation);
    return g_string_free(text, false);
}

char *program_text(const Network *network, int *kinds)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *text = g_string_new(head);
    for (int index = 1; index < network_layer_count(network); index++) {
        g_autofree char *statements = statements_of(network_layer(network, index));
        kinds[index] = GPOINTER_TO_INT(g_hash_table_lookup(known, statements));
        if (kinds[index] > 0 || !*statements)
            continue;
        kinds[index] = (int)g_hash_table_size(known) + 1;
        g_string_append_printf(text, "  if kind = %d then begin%s end;\n", kinds[index],
                               statements);
        g_hash_table_insert(known, g_steal_pointer(&statements), GINT_TO_POINTER(kinds[index]));
    }
    return g_string_free(g_string_append(text, tail), false);
}
