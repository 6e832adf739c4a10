#include "core/snapshot.h"

/* The last two end a past, since the board's later changes do not concern its snapshots. */
typedef enum past_kind {
    PAST_START,
    PAST_REMOVED_ROW,
    PAST_ADDED_ROW,
    PAST_ALL_ROWS,
    PAST_OUT_OF_MEMORY
} past_kind;

/* One entry of the list. The board does not own it, so it ends with the last snapshot. */
struct hs_past {
    hs_past *next;
    hs_board *board; /* while this is the board's latest */
    hs_word horizon; /* of the newest snapshot */
    size_t owners;   /* the entry before, and the snapshots that start here */
    uint32_t size;
    past_kind kind;
    hs_word content[]; /* a row, or an hs_board */
};

static void end_past(hs_board *board) {
    if (board->past) {
        board->past->board = NULL;
        board->past = NULL;
    }
}

static bool extend_past(hs_board *board, past_kind kind, const void *content, size_t size) {
    hs_past *latest = board->past;
    hs_past *entry = hs_allocate(board->heap, sizeof *entry + size);
    if (!entry) {
        return false;
    }
    *entry = (hs_past){.board = board, .size = (uint32_t)(sizeof *entry + size), .kind = kind};
    memcpy(entry->content, content, size);
    if (latest) {
        entry->owners = 1;
        entry->horizon = latest->horizon;
        latest->next = entry;
        latest->board = NULL;
    }
    board->past = entry;
    return true;
}

static bool record_past(hs_board *board, past_kind kind, const void *content, size_t size) {
    bool is_recorded = extend_past(board, kind, content, size);
    if (!is_recorded) {
        board->past->kind = PAST_OUT_OF_MEMORY;
        end_past(board);
    }
    return is_recorded;
}

static void record_row(hs_board *board, past_kind kind, const hs_row *row) {
    if (row && board->past && hs_row_arrival(board->schema, row) < board->past->horizon) {
        record_past(board, kind, row, hs_row_size(board->schema, row));
    }
}

void hs_record_change(hs_board *board, hs_change change) {
    record_row(board, PAST_REMOVED_ROW, change.removed);
    /* Another process may give a new row an arrival number that was once in use. */
    record_row(board, PAST_ADDED_ROW, change.added);
}

void hs_retire_rows(hs_board *board, hs_board *former) {
    if (board->past && record_past(board, PAST_ALL_ROWS, former, sizeof *former)) {
        end_past(board);
        hs_board_init(former, board->schema, board->heap, board->seed);
    }
    hs_board_empty(former);
}

bool hs_take_snapshot(hs_snapshot *snapshot, hs_board *board) {
    if (!board->past && !extend_past(board, PAST_START, "", 0)) {
        return false;
    }
    board->past->owners++;
    board->past->horizon = board->next_arrival;
    hs_tree changed = hs_tree_make(board->order.key_words, board->order.entry_words);
    *snapshot = (hs_snapshot){.board = board,
                              .version = board->version,
                              .horizon = board->next_arrival,
                              .start = board->past,
                              .known = board->past,
                              .changed = changed};
    return true;
}

void hs_free_snapshot(hs_snapshot *snapshot) {
    if (!snapshot->board) {
        return;
    }
    hs_heap *heap = snapshot->board->heap;
    for (hs_past *entry = snapshot->start, *next; entry && --entry->owners == 0; entry = next) {
        next = entry->next;
        if (entry->board) {
            end_past(entry->board);
        }
        if (entry->kind == PAST_ALL_ROWS) {
            hs_board_empty((hs_board *)(void *)entry->content);
        }
        hs_release(heap, entry, entry->size);
    }
    hs_tree_free(&snapshot->changed, heap);
    snapshot->board = NULL;
}

/* The first change at an order key says what the snapshot has there. */
static bool learn_changes(hs_snapshot *snapshot) {
    hs_tree *changed = &snapshot->changed;
    for (hs_past *past = snapshot->known->next; past; past = past->next) {
        if (past->kind == PAST_REMOVED_ROW || past->kind == PAST_ADDED_ROW) {
            hs_word entry[HS_MAX_ORDER_KEY_WORDS + 1];
            hs_tree_path path;
            size_t index = 0;
            hs_fill_entry(entry, (const hs_row *)past->content, changed->key_words);
            if (past->kind == PAST_ADDED_ROW) {
                entry[changed->key_words] = hs_row_to_word(NULL);
            }
            hs_tree_seek(changed, entry, &path);
            if (!hs_tree_find(changed, &path, entry) &&
                !hs_tree_insert(changed, snapshot->board->heap, &path, entry, &index)) {
                return false;
            }
        }
        snapshot->known = past;
    }
    return snapshot->known->kind != PAST_OUT_OF_MEMORY;
}

static const hs_word *entry_from(const hs_tree *tree, const hs_word *order_key) {
    size_t index = hs_tree_count_before(tree, order_key);
    return index < tree->count ? hs_tree_at(tree, index).entry : NULL;
}

/* The snapshot's next row after `order_key`, which becomes that row's. Of the rows that have since
 * changed, it gives those of every group. */
static const hs_row *row_after(const hs_snapshot *snapshot, const hs_board *board,
                               hs_word *order_key) {
    const hs_tree *order = &board->order;
    hs_word *arrival = &order_key[board->schema->key_count];
    const hs_row *row = NULL;
    while (!row || *arrival >= snapshot->horizon) {
        ++*arrival;
        const hs_word *entry = entry_from(order, order_key);
        const hs_word *changed = entry_from(&snapshot->changed, order_key);
        if (!entry || (changed && hs_compare_words(changed, entry, order->key_words) <= 0)) {
            entry = changed;
        }
        hs_copy_words(order_key, entry, order->key_words);
        row = hs_row_of_entry(order, entry);
    }
    return row;
}

hs_place hs_place_at(const hs_board *board, size_t position) {
    hs_place place = {.position = position};
    hs_walk walk;
    if (hs_walk_start(&walk, board, position)) {
        place.rank = walk.rank;
        hs_copy_words(place.order_key, walk.run.entry, board->order.key_words);
    }
    return place;
}

static bool has_group_value(const hs_schema *schema, const hs_row *row, int column,
                            hs_value group) {
    hs_value value = hs_row_value(schema, row, column);
    return value.kind == group.kind && hs_slice_equal(hs_id_bytes(&value), hs_id_bytes(&group));
}

bool hs_read_snapshot(hs_snapshot *snapshot, int column, hs_value group, hs_place *place,
                      size_t position, hs_walk *walk) {
    if (!learn_changes(snapshot)) {
        return false;
    }
    const hs_board *board = snapshot->known->kind == PAST_ALL_ROWS
                                ? (const hs_board *)(const void *)snapshot->known->content
                                : snapshot->board;
    const hs_schema *schema = board->schema;
    hs_board view;
    if (column != HS_NONE) {
        hs_board_view(board, schema->columns[column].group, group, &view);
        board = &view;
    }
    while (place->position < position) {
        hs_place previous = *place;
        do {
            walk->row = row_after(snapshot, board, place->order_key);
        } while (column != HS_NONE && !has_group_value(schema, walk->row, column, group));
        bool tied = previous.position > 0 &&
                    hs_compare_words(previous.order_key, place->order_key, schema->key_count) == 0;
        walk->position = ++place->position;
        walk->rank = place->rank =
            hs_next_rank(schema->rules.ties, previous.rank, place->position, tied);
    }
    return true;
}
