#include "nest/parts.h"

static void split_nodes(const Splitting *splitting, NodeSplitter *split_node, GPtrArray *nodes)
{
    if (!nodes)
        return;
    GPtrArray *out = unit_list(splitting->unit);
    FOR_EACH (Node, node, nodes) {
        split_nodes(splitting, split_node, node->body);
        split_nodes(splitting, split_node, node->otherwise);
        const GPtrArray *parts = node->target ? split_node(splitting, node) : NULL;
        if (parts)
            list_append(out, parts);
        else
            g_ptr_array_add(out, node);
    }
    list_replace(nodes, out);
}

void split_variable(Nest *nest, Splitting *splitting, NodeSplitter *split_node, Rewriter *as_part)
{
    GPtrArray *body = nodes_copy(nest->unit, nest->body);
    split_nodes(splitting, split_node, body);
    nodes_rewrite(nest->unit, body, as_part, splitting);
    if (!nodes_mention(body, splitting->whole))
        list_replace(nest->body, body);
}
