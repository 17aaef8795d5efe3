#include "report/explanation.h"

#include <stdio.h>

enum { FORMAT_VERSION = 1 };

const char *remark_kind_name(RemarkKind kind)
{
    static const char *const names[] = {[REMARK_DISTRIBUTED] = "distributed",
                                        [REMARK_PIPELINE] = "pipeline",
                                        [REMARK_RELAY] = "relay",
                                        [REMARK_OWNER] = "owner",
                                        [REMARK_SERIAL] = "serial",
                                        [REMARK_ARRAY] = "array",
                                        [REMARK_VARIABLE] = "variable"};
    return names[kind];
}

void print_explanation(const Parallelization *parallelization)
{
    FOR_EACH (Verdict, verdict, parallelization->verdicts)
        FOR_EACH (Remark, remark, verdict->remarks)
            printf("%s:%u:%u: remark: %s\n", remark->place.file, remark->place.line,
                   remark->place.column, remark->text);
}

static void set_text(JsonObject *object, const char *name, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_object_set_string_member(object, name, valid);
}

static JsonObject *object_at(Place place)
{
    JsonObject *object = json_object_new();
    set_text(object, "file", place.file);
    json_object_set_int_member(object, "line", place.line);
    json_object_set_int_member(object, "column", place.column);
    return object;
}

static JsonObject *remark_object(const Remark *remark)
{
    JsonObject *object = object_at(remark->place);
    set_text(object, "kind", remark_kind_name(remark->kind));
    if (remark->name)
        set_text(object, "name", remark->name);
    set_text(object, "text", remark->text);
    return object;
}

static JsonObject *verdict_object(const Verdict *verdict, const char *folder)
{
    JsonObject *object = object_at(verdict->place);
    json_object_set_int_member(object, "last_line", verdict->last_line);
    set_text(object, "directory", folder);
    if (verdict->function)
        set_text(object, "function", verdict->function->name);
    set_text(object, "verdict", remark_kind_name(verdict->kind));
    json_object_set_boolean_member(object, "has_kernel", verdict->is_site);
    JsonArray *remarks = json_array_new();
    FOR_EACH (Remark, remark, verdict->remarks)
        json_array_add_object_element(remarks, remark_object(remark));
    json_object_set_array_member(object, "remarks", remarks);
    return object;
}

void add_explanation(JsonArray *nests, const Parallelization *parallelization)
{
    g_autofree char *folder = g_get_current_dir();
    FOR_EACH (Verdict, verdict, parallelization->verdicts)
        json_array_add_object_element(nests, verdict_object(verdict, folder));
}

GString *explanation_text(JsonArray *nests)
{
    g_autoptr(JsonObject) object = json_object_new();
    json_object_set_int_member(object, "version", FORMAT_VERSION);
    json_object_set_array_member(object, "nests", json_array_ref(nests));
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    g_autofree char *text = json_to_string(root, true);
    return g_string_append_c(g_string_new(text), '\n');
}
