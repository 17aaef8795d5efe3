#include "report/listing.h"

#include "ir/source.h"
#include "report/explanation.h"
#include "report/html.h"

// The listing is cut into stretches, each of which starts at a line that has cards.
typedef struct {
    GString *html;
    const GArray *cards;
    guint shown, reached; // how many cards have been written, and how many begin by this line
    GPtrArray *open;      // Verdict: those that may hold the line, outermost first
} Listing;

static const Card *card_at(const Listing *listing, guint index)
{
    return &g_array_index(listing->cards, Card, index);
}

static void close_stretch(Listing *listing, guint end)
{
    g_string_append(listing->html, "</pre>\n<div>\n");
    for (; listing->shown < end; listing->shown++)
        g_string_append(listing->html, card_at(listing, listing->shown)->html);
    g_string_append(listing->html, "</div>\n</div>\n");
}

static void open_stretch(const Listing *listing)
{
    g_string_append(listing->html, "<div class=\"stretch\">\n<pre>");
}

static void reach_cards(Listing *listing, size_t begin, size_t end)
{
    guint before = listing->reached;
    for (; listing->reached < listing->cards->len; listing->reached++) {
        const Verdict *verdict = card_at(listing, listing->reached)->verdict;
        if (verdict->place.begin >= end)
            break;
        g_ptr_array_add(listing->open, (void *)verdict);
    }
    if (listing->reached > before && begin > 0) {
        close_stretch(listing, before);
        open_stretch(listing);
    }
}

static const Verdict *innermost(const Listing *listing, size_t begin)
{
    GPtrArray *open = listing->open;
    while (open->len && ((const Verdict *)open->pdata[open->len - 1])->place.end <= begin)
        g_ptr_array_remove_index(open, open->len - 1);
    return open->len ? open->pdata[open->len - 1] : NULL;
}

static void write_line(const Listing *listing, const char *text, size_t begin, size_t end,
                       unsigned number)
{
    const Verdict *verdict = innermost(listing, begin);
    html_printf(listing->html, "<span data-line=\"%u\"", number);
    if (verdict)
        html_printf(listing->html, " class=\"%s\"", remark_kind_name(verdict->kind));
    while (end > begin && (text[end - 1] == '\n' || text[end - 1] == '\r'))
        end--;
    html_text(g_string_append_c(listing->html, '>'), text + begin, (gssize)(end - begin));
    g_string_append(listing->html, "\n</span>");
}

void write_listing(GString *html, const Unit *unit, const GArray *cards)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    Listing listing = {html, cards, .open = open};
    html_printf(html, "<h2>%s</h2>\n", unit->path);
    open_stretch(&listing);
    unsigned number = 1;
    for (size_t begin = 0, end = 0; begin < unit->length; begin = end) {
        end = next_line_start(unit->text, unit->length, begin);
        reach_cards(&listing, begin, end);
        write_line(&listing, unit->text, begin, end, number++);
    }
    close_stretch(&listing, cards->len);
}
