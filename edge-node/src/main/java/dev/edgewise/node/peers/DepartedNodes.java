package dev.edgewise.node.peers;

import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.Notebook;
import dev.edgewise.node.protocol.Notes;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** The nodes that drained and left for good. They are not waited for, also after a restart. */
final class DepartedNodes {
  private static final String TOPIC = "departed";

  private record Departed(String name, long incarnation) {}

  private final Notebook notebook;
  private final Map<String, Long> oldestFirst = new LinkedHashMap<>();

  DepartedNodes(Notebook notebook) {
    this.notebook = notebook;
  }

  void recover(Notes notes) {
    notes
        .under(TOPIC, Departed.class)
        .forEach(node -> oldestFirst.put(node.name(), node.incarnation()));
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
    notebook.put(TOPIC, node.name(), new Departed(node.name(), node.incarnation()), () -> {});
    if (oldestFirst.size() > Peers.MAX_PEERS) {
      remove(oldestFirst.keySet().iterator().next());
    }
  }

  void remove(String name) {
    if (oldestFirst.remove(name) != null) {
      notebook.erase(TOPIC, name, () -> {});
    }
  }
}
