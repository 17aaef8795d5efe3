#include "report/html.h"

void html_text(GString *html, const char *text, gssize length)
{
    g_autofree char *valid = g_utf8_make_valid(text, length);
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    g_string_append(html, escaped);
}

// GLib escapes byte by byte, so what is not UTF-8 can be replaced afterwards.
void html_printf(GString *html, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *escaped = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(escaped, -1);
    g_string_append(html, valid);
}

void html_seconds(GString *html, double seconds)
{
    if (seconds == 0)
        g_string_append(html, "0");
    else if (seconds < 0.9995e-3)
        g_string_append_printf(html, "%.3g µs", seconds * 1e6);
    else if (seconds < 0.9995)
        g_string_append_printf(html, "%.3g ms", seconds * 1e3);
    else
        g_string_append_printf(html, seconds < 999.5 ? "%.3g s" : "%.0f s", seconds);
}

void html_bytes(GString *html, long bytes)
{
    g_autofree char *size = g_format_size((guint64)bytes);
    html_printf(html, "<data value=\"%ld\">%s</data>", bytes, size);
}
