package dev.edgewise.node.core.duty;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.peer.Query;
import java.util.List;
import java.util.stream.Stream;

/**
 * What every standby fetches from the coordinator every few seconds. Only one node has the
 * journal's copy, and while a standby restarts that may be a node without the fleet's key.
 */
final class StandbyNotes {
  private static final Topic<Fetched> TOPIC = new Topic<>("standby-notes", Fetched.class);
  private static final long PERIOD_MICROS = 5_000_000;

  /** Asks for the notes without which a takeover would leak machines or renew budgets. */
  @JsonTypeName("GetEssentialNotes")
  record Get() implements Query<Fetched> {}

  record Fetched(List<Note> notes) {
    static Fetched of(Stream<JournalRecord.PutNote> notes) {
      return new Fetched(
          notes.map(note -> new Note(note.topic(), note.name(), note.value())).toList());
    }
  }

  record Note(String topic, String name, JsonNode value) {}

  private final CoordinatorRole.Parts parts;
  private Fetched latest;

  StandbyNotes(CoordinatorRole.Parts parts, Notes recovered) {
    this.parts = parts;
    this.latest = recovered.under(TOPIC).stream().findAny().orElse(new Fetched(List.of()));
  }

  /** Returns the latest that were fetched, from whichever coordinator. */
  Notes latest() {
    return new Notes(
        latest.notes().stream()
            .map(note -> new JournalRecord.PutNote(note.topic(), note.name(), note.value()))
            .toList());
  }

  void keepFetching() {
    parts.loop().after(PERIOD_MICROS, this::fetch);
  }

  private void fetch() {
    String coordinator = parts.directory().coordinator();
    if (coordinator.equals(parts.peers().self().name())) {
      keepFetching();
    } else {
      parts.calls().ask(coordinator, new Get(), Reply.of(this::keep, silent -> keepFetching()));
    }
  }

  private void keep(Fetched fetched) {
    if (fetched.equals(latest)) {
      keepFetching();
    } else {
      latest = fetched;
      parts.journal().put(TOPIC, TOPIC.name(), fetched, this::keepFetching);
    }
  }
}
