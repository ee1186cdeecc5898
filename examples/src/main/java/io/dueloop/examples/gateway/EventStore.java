package io.dueloop.examples.gateway;

import io.dueloop.examples.gateway.Event.Status;
import io.dueloop.task.Async;
import java.net.URI;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;

/** The events, in H2. A task of any loop may call it, and each call suspends. */
final class EventStore {
  private static final String COLUMNS = "id, url, status, attempts";

  /** By itself, H2 writes a commit up to half a second later. */
  private enum Durability {
    LAZY,
    SYNC
  }

  private interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final DataSource database;

  EventStore(DataSource database) throws SQLException {
    this.database = database;
    String create =
        """
        CREATE TABLE IF NOT EXISTS events (
          id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
          url VARCHAR NOT NULL,
          payload VARCHAR NOT NULL,
          status VARCHAR NOT NULL DEFAULT 'PENDING',
          attempts INT NOT NULL DEFAULT 0)
        """;
    query(Durability.SYNC, create, row -> row);
  }

  /** Returns once the event is on the disk. */
  Event add(URI url, String payload) throws SQLException {
    String insert = "INSERT INTO events (url, payload) VALUES (?, ?)";
    return events(Durability.SYNC, "FINAL TABLE (" + insert + ")", url.toString(), payload).get(0);
  }

  void save(Event event) throws SQLException {
    String sql = "UPDATE events SET status = ?, attempts = ? WHERE id = ?";
    query(Durability.LAZY, sql, row -> row, event.status().name(), event.attempts(), event.id());
  }

  Optional<Event> find(long id) throws SQLException {
    return events(Durability.LAZY, "events WHERE id = ?", id).stream().findFirst();
  }

  /** An earlier run may have died before it had synced them, and none must vanish later. */
  List<Event> pending() throws SQLException {
    return events(Durability.SYNC, "events WHERE status = 'PENDING' ORDER BY id");
  }

  String payload(Event event) throws SQLException {
    return query(
            Durability.LAZY,
            "SELECT payload FROM events WHERE id = ?",
            row -> row.getString(1),
            event.id())
        .get(0);
  }

  private List<Event> events(Durability durability, String from, Object... values)
      throws SQLException {
    return query(durability, "SELECT " + COLUMNS + " FROM " + from, EventStore::event, values);
  }

  private static Event event(ResultSet row) throws SQLException {
    Status status = Status.valueOf(row.getString(3));
    return new Event(row.getLong(1), URI.create(row.getString(2)), status, row.getInt(4));
  }

  /** A cancellation would interrupt the call, and an interrupt makes H2 close its file. */
  private <T> List<T> query(Durability durability, String sql, Row<T> row, Object... values)
      throws SQLException {
    return Async.uncancellable(
        () -> Async.toThread(() -> queryBlocking(durability, sql, row, values)));
  }

  private <T> List<T> queryBlocking(Durability durability, String sql, Row<T> row, Object[] values)
      throws SQLException {
    try (Connection connection = database.getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int index = 0; index < values.length; index++) {
        statement.setObject(index + 1, values[index]);
      }
      List<T> found = new ArrayList<>();
      if (statement.execute()) {
        for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
          found.add(row.read(rows));
        }
      }
      if (durability == Durability.SYNC) {
        // On another connection, it could reach a server that has restarted and lost the commit.
        try (Statement checkpoint = connection.createStatement()) {
          checkpoint.execute("CHECKPOINT SYNC");
        }
      }
      return found;
    }
  }
}
