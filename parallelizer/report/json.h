// JSON files of users. A value that is absent, or of another type, reads as NULL or NaN.
#pragma once

#include <json-glib/json-glib.h>

JsonNode *read_json(const char *path, GError **error);

// The nodes may be NULL.
const char *string_of(JsonNode *node);
const char *member_string(JsonNode *object, const char *name);
double member_number(JsonNode *object, const char *name);
JsonArray *member_array(JsonNode *object, const char *name);
