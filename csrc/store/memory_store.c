#include "store/memory_store.h"

#include "core/blueprint.h"
#include "core/writes.h"

/* The tokens are the ids of a board of their own, which is sorted by when each was spent. */
enum { TOKEN_COLUMN, SPENT_COLUMN };

typedef struct memory_store {
    hs_store store;
    hs_board tokens;
    hs_journal journal; /* of the tokens, during a write */
    size_t size;
    uint64_t schema[];
} memory_store;

static hs_status begin_in_memory(hs_store *store, hs_board *board, bool to_write, bool *changed,
                                 hs_error *error) {
    memory_store *self = (memory_store *)store;
    (void)board, (void)to_write, (void)error;
    *changed = false;
    hs_journal_begin(&self->journal, &self->tokens);
    return HS_OK;
}

static hs_status commit_in_memory(hs_store *store, const hs_journal *journal, hs_error *error) {
    (void)journal, (void)error;
    hs_journal_keep(&((memory_store *)store)->journal);
    return HS_OK;
}

static void abort_in_memory(hs_store *store) {
    hs_journal_undo(&((memory_store *)store)->journal);
}

static void close_memory_store(hs_store *store) {
    memory_store *self = (memory_store *)store;
    hs_board_empty(&self->tokens);
    hs_release(self->tokens.heap, self, self->size);
}

static hs_status spend_in_memory(hs_store *store, hs_token token, bool *is_new, hs_error *error) {
    memory_store *self = (memory_store *)store;
    hs_board *tokens = &self->tokens;
    *is_new = !hs_board_best(tokens, token.text);
    hs_status status = HS_OK;
    for (int i = 0; *is_new && status == HS_OK && i < HS_TOKENS_FORGOTTEN_AT_ONCE; i++) {
        hs_value oldest[2];
        const hs_row *row = hs_board_count(tokens) ? hs_board_at(tokens, 1) : NULL;
        if (row &&
            hs_row_values(tokens->schema, row, oldest)[SPENT_COLUMN].integer < token.keep_from) {
            status = hs_remove_row(&self->journal, row, error);
        }
    }
    if (status != HS_OK || !*is_new) {
        return status;
    }
    /* The rules are skipped, since a token may hold bytes that no name can. */
    hs_value values[] = {
        [TOKEN_COLUMN] = hs_string_value(token.text), [SPENT_COLUMN] = hs_integer_value(token.now)};
    hs_word order_key[HS_MAX_ORDER_KEY_WORDS];
    hs_move move;
    hs_fill_order_key(tokens->schema, values, tokens->next_arrival, order_key);
    return hs_journal_change(&self->journal, NULL, values, order_key, NULL, &move, error);
}

static hs_status seal_in_memory(hs_store *store, bool is_sealed, hs_error *error) {
    (void)error;
    store->is_sealed = is_sealed;
    return HS_OK;
}

hs_store *hs_new_memory_store(const hs_board *board) {
    static const hs_store_calls calls = {begin_in_memory,    commit_in_memory, abort_in_memory,
                                         close_memory_store, spend_in_memory,  seal_in_memory};
    hs_blueprint blueprint = {
        .has_order = true,
        .has_columns = true,
        .key_count = 1,
        .column_count = 2,
        .order = {hs_slice_of("spent asc")},
        .columns = {[TOKEN_COLUMN] = {.name = hs_slice_of("name")},
                    [SPENT_COLUMN] = {.name = hs_slice_of("spent"), .type = HS_TYPE_INTEGER + 1}},
        .rules.keep = HS_KEEP_LAST};
    size_t size = sizeof(memory_store) + hs_blueprint_complete(&blueprint);
    memory_store *self = hs_allocate(board->heap, size);
    if (self) {
        hs_error ignored;
        self->store = (hs_store){.calls = &calls};
        self->size = size;
        hs_schema_build(&blueprint, (hs_schema *)self->schema, &ignored);
        hs_board_init(&self->tokens, (hs_schema *)self->schema, board->heap, board->seed);
    }
    return (hs_store *)self;
}
