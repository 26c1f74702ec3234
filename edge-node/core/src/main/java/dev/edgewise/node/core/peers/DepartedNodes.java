package dev.edgewise.node.core.peers;

import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** The nodes that drained and left for good. They are not waited for, also after a restart. */
final class DepartedNodes {
  private static final Topic<Departed> TOPIC = new Topic<>("departed", Departed.class);

  private record Departed(String name, long incarnation) {}

  private final Journal journal;
  private final Map<String, Long> oldestFirst = new LinkedHashMap<>();

  DepartedNodes(Journal journal) {
    this.journal = journal;
  }

  void recover(Notes notes) {
    notes.under(TOPIC).forEach(node -> oldestFirst.put(node.name(), node.incarnation()));
  }

  boolean contains(String name) {
    return oldestFirst.containsKey(name);
  }

  /** Returns whether this is the very process that left, whose late entries mean nothing. */
  boolean contains(NodeProfile node) {
    return Objects.equals(oldestFirst.get(node.name()), node.incarnation());
  }

  void add(NodeProfile node) {
    oldestFirst.put(node.name(), node.incarnation());
    journal.put(TOPIC, node.name(), new Departed(node.name(), node.incarnation()));
    if (oldestFirst.size() > Peers.MAX_PEERS) {
      remove(oldestFirst.keySet().iterator().next());
    }
  }

  void remove(String name) {
    if (oldestFirst.remove(name) != null) {
      journal.erase(TOPIC, name);
    }
  }
}
