// Writing HTML. Whatever comes from a user goes through these, and so stays text.
#pragma once

#include <glib.h>

// Any bytes. A length of -1 is up to the first zero.
void html_text(GString *html, const char *text, gssize length);
// As printf, with each argument escaped.
void html_printf(GString *html, const char *format, ...) G_GNUC_PRINTF(2, 3);
// To three digits, as in "12.5 ms".
void html_seconds(GString *html, double seconds);
void html_bytes(GString *html, long bytes);

extern const char HTML_STYLE[];
