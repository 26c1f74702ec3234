package dev.edgewise.node.journal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.protocol.Notes;
import java.sql.SQLException;
import java.util.List;

/** The records of the {@link Notebook}. */
final class NoteTable {
  private NoteTable() {}

  static int put(Database db, String topic, String name, Object value) throws SQLException {
    return db.update(
        "INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", topic, name, Wire.bytes(value));
  }

  static int delete(Database db, String topic, String name) throws SQLException {
    return db.update("DELETE FROM notes WHERE topic = ? AND name = ?", topic, name);
  }

  static Notes all(Database db) throws SQLException {
    UnreadableTable unreadable = new UnreadableTable();
    List<Notes.Note> notes =
        db.query(
            "SELECT topic, name, value FROM notes",
            row ->
                new Notes.Note(
                    row.getString(1),
                    row.getString(2),
                    unreadable
                        .decode(
                            "note",
                            row.getString(1) + " " + row.getString(2),
                            row.getBytes(3),
                            json -> Wire.read(json, JsonNode.class))
                        .orElse(NullNode.instance)));
    unreadable.store(db);
    return new Notes(notes);
  }
}
