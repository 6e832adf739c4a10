#include "oracle.h"

#include "core/check.h"
#include "core/row.h"
#include "text/reader.h"
#include "text/writer.h"

static void *resize_block(void *context, void *block, size_t old_size, size_t new_size) {
    (void)context;
    (void)old_size;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    return realloc(block, new_size);
}

static bool same_value(hs_value a, hs_value b) {
    if (a.kind != b.kind || a.kind == HS_NIL) {
        return a.kind == b.kind;
    }
    return a.kind == HS_STRING ? hs_slice_equal(a.string, b.string) : hs_compare_numbers(a, b) == 0;
}

static bool same_rows(const hs_board *a, const hs_board *b) {
    bool same = hs_board_count(a) == hs_board_count(b);
    for (size_t position = 1; same && position <= hs_board_count(a); position++) {
        hs_value left[HS_MAX_COLUMNS], right[HS_MAX_COLUMNS];
        hs_row_values(a->schema, hs_board_at(a, position), left);
        hs_row_values(b->schema, hs_board_at(b, position), right);
        for (int column = 0; column < a->schema->column_count; column++) {
            same = same && same_value(left[column], right[column]);
        }
    }
    return same;
}

/* A template carries only the columns that it names, and those are all that it read. */
static void check_round_trip(const hs_board *board, const hs_layout *layout,
                             const hs_text_options *options, const char *path,
                             const char *promise) {
    hs_buffer text = {.heap = board->heap};
    hs_error error = {0};
    hs_status status = hs_write_board(board, layout, &text, &error);
    if (status == HS_OK) {
        hs_board back;
        hs_report report;
        hs_board_init(&back, board->schema, board->heap, board->seed);
        hs_report_init(&report, board->heap);
        hs_slice written = hs_buffer_slice(&text);
        status = hs_read_board(&back, written, path, options, &report, &error);
        bool exact = status == HS_OK && report.skipped.length == 0 && same_rows(board, &back);
        if (!exact) {
            (void)fprintf(stderr, "written:\n%.*s\n", (int)written.length, written.bytes);
        }
        hs_fuzz_require(exact, promise, status == HS_OK ? "the rows differ" : error.message);
        hs_report_free(&report);
        hs_board_empty(&back);
    } else {
        hs_fuzz_require(status == HS_INVALID && layout->format == HS_FORMAT_TEMPLATE,
                        "only a template refuses a value", error.message);
    }
    hs_buffer_free(&text);
}

static void check_fresh_layouts(const hs_board *board, const hs_fuzz_case *chosen) {
    hs_layout own = hs_layout_for(board->schema, &chosen->options, chosen->path);
    check_round_trip(board, &own, &chosen->options, chosen->path, "a new file reads back");
    hs_text_options options = chosen->options;
    options.pattern = NULL;
    for (options.format = HS_FORMAT_TSV; options.format <= HS_FORMAT_CSV; options.format++) {
        for (options.header = HS_HEADER_UNSET; options.header <= HS_HEADER_ABSENT;
             options.header++) {
            hs_layout layout = hs_layout_for(board->schema, &options, chosen->path);
            check_round_trip(board, &layout, &options, chosen->path, "every format reads back");
        }
    }
}

void hs_fuzz_check_text(const hs_fuzz_case *chosen, hs_slice text) {
    hs_heap heap = {.resize = resize_block};
    hs_board board;
    hs_report report;
    hs_error error = {0};
    hs_board_init(&board, chosen->schema, &heap, 1);
    hs_report_init(&report, &heap);
    hs_findings found = {0};
    hs_sink sink = {
        .board = &board, .options = &chosen->options, .report = &report, .error = &error};
    hs_survey_text(&sink, text, &found);
    hs_fuzz_require(found.count <= HS_MAX_COLUMNS && found.columns[0].values <= found.rows,
                    "a survey counts a value once", "");
    hs_status status = hs_read_board(&board, text, chosen->path, &chosen->options, &report, &error);
    const char *fault = hs_board_fault(&board);
    hs_fuzz_require(!fault, "the board is sound", fault ? fault : "");
    if (status == HS_OK) {
        size_t kept = report.rows - report.dropped;
        hs_fuzz_require(chosen->schema->rules.keep == HS_KEEP_SUM ? kept >= hs_board_count(&board)
                                                                  : kept == hs_board_count(&board),
                        "the report accounts for every row", "");
        check_round_trip(&board, &report.layout, &chosen->options, chosen->path,
                         "the file's own layout reads back");
        check_fresh_layouts(&board, chosen);
    } else {
        hs_fuzz_require(status == HS_PARSE && error.message[0] && hs_board_count(&board) == 0,
                        "bad text gives a parse error and no rows", error.message);
    }
    hs_report_free(&report);
    hs_board_empty(&board);
    hs_fuzz_require(heap.in_use == 0, "all memory is released", "");
}
