#include "sqlite/log.h"

/* The player's bytes follow the struct. */
static bool list_if_held(hs_connection *connection, hs_logged entry) {
    if (!connection->hold) {
        return true;
    }
    sqlite3_str_append(connection->logged, (const char *)&entry, sizeof entry);
    sqlite3_str_append(connection->logged, entry.player.length ? entry.player.bytes : "",
                       (int)entry.player.length);
    return hs_check_text(connection, connection->logged);
}

bool hs_next_logged(const hs_connection *connection, size_t *offset, hs_logged *entry) {
    hs_slice list = hs_text_so_far(connection->logged);
    if (*offset + sizeof *entry > list.length) {
        return false;
    }
    memcpy(entry, list.bytes + *offset, sizeof *entry);
    entry->player.bytes = list.bytes + *offset + sizeof *entry;
    *offset += sizeof *entry + entry->player.length;
    return true;
}

bool hs_log_player(hs_connection *connection, int64_t board, int64_t version, hs_slice player) {
    return list_if_held(connection, (hs_logged){board, version, player}) &&
           HS_RUN(connection, HS_SQL_LOG_PLAYER, "iis", board, version, player);
}

bool hs_log_lines(hs_connection *connection, int64_t board, int64_t version,
                  hs_stored_change change) {
    const hs_slice none = {NULL, 0};
    return list_if_held(connection, (hs_logged){.board = board}) &&
           HS_RUN(connection, HS_SQL_ADD_CHANGE, "iiisis", board, version, change.removed.arrival,
                  change.removed.arrival ? change.removed.line : none, change.added.arrival,
                  change.added.arrival ? change.added.line : none);
}

bool hs_restart_board(hs_connection *connection, int64_t board, int64_t version) {
    return list_if_held(connection, (hs_logged){.board = board}) &&
           HS_RUN(connection, HS_SQL_CLEAR_ROWS, "i", board) &&
           HS_RUN(connection, HS_SQL_TRIM_CHANGES, "ii", board, INT64_MAX) &&
           (version == 0 || hs_log_notice(connection, board, version));
}
