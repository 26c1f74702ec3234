package dev.edgewise.node.store;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.sqlite.Function;
import org.sqlite.SQLiteConfig;
import org.sqlite.core.Codes;

/** One SQLite connection and its prepared statements. It belongs to one thread at a time. */
final class Database implements AutoCloseable {
  /** Work that may fail with the disk. */
  interface Task<T> {
    T run(Database db) throws SQLException;
  }

  /** Turns the current row into a value. */
  interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final Connection connection;
  private final Map<String, PreparedStatement> statements = new HashMap<>();

  Database(Path file) throws SQLException {
    this(file, false);
  }

  private Database(Path file, boolean readOnly) throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(readOnly);
    config.setGetGeneratedKeys(false);
    // As a URI, so that a '?' in the path is not read as the start of options.
    connection = config.createConnection("jdbc:sqlite:" + file.toUri());
  }

  static Database readOnly(Path file) throws SQLException {
    return new Database(file, true);
  }

  /** Runs statements that take no parameters, and ignores any rows. */
  void script(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.executeUpdate(sql);
    }
  }

  int update(String sql, @Nullable Object... parameters) throws SQLException {
    return bind(sql, parameters).executeUpdate();
  }

  <T> List<T> query(String sql, Row<T> reader, @Nullable Object... parameters) throws SQLException {
    List<T> values = new ArrayList<>();
    try (ResultSet rows = bind(sql, parameters).executeQuery()) {
      while (rows.next()) {
        values.add(reader.read(rows));
      }
    }
    return values;
  }

  /** Defines an SQL function from one blob to another, which leaves a null as it is. */
  void define(String name, UnaryOperator<byte[]> function) throws SQLException {
    Function.create(
        connection,
        name,
        new Function() {
          @Override
          protected void xFunc() throws SQLException {
            if (value_type(0) == Codes.SQLITE_NULL) {
              result();
            } else {
              result(function.apply(requireNonNullElse(value_blob(0), new byte[0])));
            }
          }
        });
  }

  /** Runs a query that gives one number. */
  long number(String sql, @Nullable Object... parameters) throws SQLException {
    return query(sql, row -> row.getLong(1), parameters).get(0);
  }

  boolean hasRows(String sql, @Nullable Object... parameters) throws SQLException {
    return !query(sql, row -> true, parameters).isEmpty();
  }

  /** Returns the first damage that SQLite's quick check finds. */
  Optional<String> findDamage() throws SQLException {
    String finding = query("PRAGMA quick_check(1)", row -> row.getString(1)).get(0);
    return finding.equals("ok") ? Optional.empty() : Optional.of(finding);
  }

  /** Runs the task as one transaction, or leaves everything as it was. */
  <T> T atomically(Task<T> task) throws SQLException {
    try {
      update("BEGIN IMMEDIATE");
      T result = task.run(this);
      update("COMMIT");
      return result;
    } catch (SQLException | RuntimeException failure) {
      rollBack(failure);
      throw failure;
    }
  }

  /** Undoes the transaction in which something has failed, unless SQLite has done so. */
  void rollBack(Exception failure) {
    try {
      discardStatements();
      script("ROLLBACK");
    } catch (SQLException alreadyRolledBack) {
      failure.addSuppressed(alreadyRolledBack);
    }
  }

  /** The driver closes a statement that fails, so none can be trusted after a failure. */
  void discardStatements() {
    for (PreparedStatement statement : statements.values()) {
      try {
        statement.close();
      } catch (SQLException repeatsTheFailure) {
        // Closing reports the statement's last error again; it is freed all the same.
      }
    }
    statements.clear();
  }

  private PreparedStatement bind(String sql, @Nullable Object[] parameters) throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = connection.prepareStatement(sql);
      statements.put(sql, statement);
    }
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
