#include "command/database.h"

#include "command/arguments.h"
#include "command/command.h"
#include "ir/ir.h"
#include "report/json.h"

Compilation *compilation_new(const char *folder, const char *input, GStrv flags)
{
    Compilation *compilation = g_new(Compilation, 1);
    *compilation = (Compilation){g_strdup(folder), g_strdup(input), real_path_of(folder, input),
                                 g_strdupv(flags)};
    return compilation;
}

void compilation_free(void *data)
{
    Compilation *compilation = data;
    g_free(compilation->folder);
    g_free(compilation->input);
    g_free(compilation->path);
    g_strfreev(compilation->flags);
    g_free(compilation);
}

static GStrv words_of(JsonNode *entry, GError **error)
{
    const char *command = member_string(entry, "command");
    JsonArray *list = member_array(entry, "arguments");
    GStrv words = NULL;
    if (!list && command)
        return g_shell_parse_argv(command, NULL, &words, error) ? words : NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    guint count = list ? json_array_get_length(list) : 0, k = 0;
    for (; k < count && string_of(json_array_get_element(list, k)); k++)
        g_strv_builder_add(builder, json_array_get_string_element(list, k));
    if (count && k == count)
        return g_strv_builder_end(builder);
    fail(error, "it has neither a \"command\" nor a list of strings as \"arguments\"");
    return NULL;
}

typedef struct {
    char *folder;        // the database's own
    GPtrArray *sources;  // Compilation
    GHashTable *by_path; // the same
} Database;

// The file as the command spells it, which is what __FILE__ and a run's statistics say. NULL if it
// is not C.
static const char *source_in(const GArray *arguments, const char *folder, const char *file)
{
    g_autofree char *path = real_path_of(folder, file);
    FOR_EACH_ARGUMENT (argument, arguments) {
        g_autofree char *own = argument->is_file ? real_path_of(folder, argument->word) : NULL;
        if (g_strcmp0(own, path) == 0)
            return argument->is_c_source ? argument->word : NULL;
    }
    return g_str_has_suffix(file, ".c") ? file : NULL;
}

static void add_source(Database *database, const char *folder, const char *file,
                       const GArray *arguments)
{
    const char *input = source_in(arguments, folder, file);
    g_autofree char *path = real_path_of(folder, file);
    if (!input || g_hash_table_contains(database->by_path, path))
        return;
    g_auto(GStrv) flags = arguments_for_reading(arguments);
    Compilation *compilation = compilation_new(folder, input, flags);
    g_ptr_array_add(database->sources, compilation);
    g_hash_table_insert(database->by_path, compilation->path, compilation);
}

static bool add_entry(Database *database, JsonNode *entry, GError **error)
{
    const char *directory = member_string(entry, "directory"), *file = member_string(entry, "file");
    if (!directory || !file)
        return fail(error, "it has no \"%s\"", directory ? "file" : "directory");
    g_autofree char *folder = real_path_of(database->folder, directory);
    g_auto(GStrv) words = words_of(entry, error);
    g_auto(GStrv) expanded = words ? arguments_expand(words + 1, folder) : NULL;
    g_autoptr(GArray) arguments = expanded ? arguments_parse(expanded, error) : NULL;
    if (arguments)
        add_source(database, folder, file, arguments);
    return arguments != NULL;
}

static bool add_entries(Database *database, JsonNode *root, GError **error)
{
    if (!JSON_NODE_HOLDS_ARRAY(root))
        return fail(error, "it is not a list of compile commands");
    JsonArray *entries = json_node_get_array(root);
    for (guint k = 0; k < json_array_get_length(entries); k++) {
        g_autoptr(GError) failure = NULL;
        if (!add_entry(database, json_array_get_element(entries, k), &failure))
            return fail(error, "entry %u: %s", k + 1, failure->message);
    }
    return database->sources->len || fail(error, "it compiles no C file");
}

static GPtrArray *choose(const Database *database, const GPtrArray *files, GError **error)
{
    if (!files->len)
        return g_ptr_array_ref(database->sources);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func(compilation_free);
    FOR_EACH (char, file, files) {
        g_autofree char *path = real_path_of(NULL, file);
        const Compilation *found = g_hash_table_lookup(database->by_path, path);
        if (!found) {
            fail(error, "it has no command that compiles %s as C", file);
            return NULL;
        }
        g_ptr_array_add(chosen, compilation_new(found->folder, found->input, found->flags));
    }
    return g_steal_pointer(&chosen);
}

GPtrArray *database_read(const char *path, const GPtrArray *files, GError **error)
{
    g_autofree char *name = g_build_filename(
        path, g_file_test(path, G_FILE_TEST_IS_DIR) ? "compile_commands.json" : NULL, NULL);
    g_autoptr(JsonNode) root = read_json(name, error);
    if (!root)
        return NULL;
    g_autofree char *folder = real_folder_of(name);
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(compilation_free);
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    Database database = {folder, sources, by_path};
    GPtrArray *chosen =
        add_entries(&database, root, error) ? choose(&database, files, error) : NULL;
    if (!chosen)
        g_prefix_error(error, "%s: ", name);
    return chosen;
}
