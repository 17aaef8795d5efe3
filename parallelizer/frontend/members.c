#include "frontend/reader.h"

enum { LARGEST_PLAIN_RECORD = 128 };

typedef struct {
    Reader *reader;
    GPtrArray *members; // NULL once one is not plain
} Listing;

static enum CXVisitorResult add_member(CXCursor field, void *data)
{
    Listing *listing = data;
    Reader *reader = listing->reader;
    Member *member = unit_allocate(reader->unit, sizeof *member);
    *member = (Member){reader_string(reader, clang_getCursorSpelling(field)),
                       read_type(reader, clang_getCursorType(field)),
                       clang_Cursor_getOffsetOfField(field) / CHAR_BIT};
    g_ptr_array_add(listing->members, member);
    const Type *type = member->type;
    if (clang_Cursor_isBitField(field) || !type->name || type->is_volatile ||
        !(type_is_arithmetic(type) || type->members))
        listing->members = NULL;
    return listing->members ? CXVisit_Continue : CXVisit_Break;
}

GPtrArray *read_members(Reader *reader, CXType type, const Type *record)
{
    if (record->is_union || record->holds_pointer || record->holds_array || record->holds_const ||
        record->size <= 0 || record->size > LARGEST_PLAIN_RECORD)
        return NULL;
    Listing listing = {reader, unit_list(reader->unit)};
    clang_Type_visitFields(type, add_member, &listing);
    return listing.members;
}
