package dev.edgewise.node.store;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import java.sql.SQLException;
import java.util.List;

/** The notes of every {@link Topic}, as JSON. */
final class NoteTable {
  private NoteTable() {}

  static int put(Database db, JournalRecord.PutNote note) throws SQLException {
    return db.update(
        "INSERT OR REPLACE INTO notes VALUES (?, ?, ?)",
        note.topic(),
        note.name(),
        Wire.bytes(note.value()));
  }

  static int delete(Database db, String topic, String name) throws SQLException {
    return db.update("DELETE FROM notes WHERE topic = ? AND name = ?", topic, name);
  }

  static Notes all(Database db) throws SQLException {
    UnreadableTable unreadable = new UnreadableTable();
    List<JournalRecord.PutNote> notes =
        db.query(
            "SELECT topic, name, value FROM notes",
            row ->
                new JournalRecord.PutNote(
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
