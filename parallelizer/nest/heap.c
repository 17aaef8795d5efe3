#include "nest/heap.h"

#include "nest/algebra.h"
#include "nest/flow.h"
#include "nest/library.h"

static bool is_release(const Node *node)
{
    return node->kind == NODE_CALL && calls_system(node->value, "free");
}

static bool allocates(const Node *node, const void *variable)
{
    return node->room != ROOM_AUTOMATIC && node->target->variable == variable;
}

static void remove_within(const Nest *nest, GPtrArray *nodes)
{
    for (guint k = nodes ? nodes->len : 0; k-- > 0;) {
        const Node *node = nodes->pdata[k];
        remove_within(nest, node->body);
        remove_within(nest, node->otherwise);
        if (is_release(node) && nodes_any(nest->body, allocates, row_at(node->value->operands[1])))
            g_ptr_array_remove_index(nodes, k);
    }
}

void remove_releases(Nest *nest)
{
    remove_within(nest, nest->body);
}

void check_heap(Nest *nest)
{
    GPtrArray *nodes = nodes_flatten(nest->unit, nest->body);
    GPtrArray *addressed = nodes_addressed(nest->unit, nest->body);
    FOR_EACH (Node, node, nodes)
        if (node->room != ROOM_AUTOMATIC && list_has(addressed, node->target->variable))
            nest_refuse(nest, node->place, "move the call to a loop of its own",
                        "it allocates memory that may outlive the iteration");
    FOR_EACH (Node, node, nodes)
        if (is_release(node))
            nest_refuse(nest, node->place, "move the call to a loop of its own",
                        "it calls 'free' on memory that the iteration may not have allocated");
}
