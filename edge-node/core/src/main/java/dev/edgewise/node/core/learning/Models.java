package dev.edgewise.node.core.learning;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A node's learned models by name. It saves those that change. All on the node's loop. */
public final class Models {
  private static final Topic<Record> TOPIC = new Topic<>("model", Record.class);
  private static final long SAVE_EVERY_MICROS = 5_000_000;

  private final Journal journal;
  private final Loop loop;
  private final Map<String, Entry> entries = new TreeMap<>();
  private final Map<String, JsonNode> recovered = new TreeMap<>();
  private boolean ticking;

  private static final class Entry {
    final LearnedModel model;
    long savedSamples = -1;
    int writesOpen;

    Entry(LearnedModel model) {
      this.model = model;
    }
  }

  public Models(Journal journal, Notes notes, Loop loop) {
    this.journal = journal;
    this.loop = loop;
    notes.all().stream()
        .filter(note -> note.topic().equals(TOPIC.name()))
        .forEach(note -> recovered.put(note.name(), note.value()));
  }

  /** Hands over, once, the saved states of the models whose names start with the prefix. */
  public <T extends Record> List<T> recover(String prefix, Class<T> type) {
    List<String> names =
        recovered.keySet().stream().filter(name -> name.startsWith(prefix)).toList();
    return names.stream()
        .map(name -> Wire.mapper().convertValue(recovered.remove(name), type))
        .toList();
  }

  /** Adds a model, in place of any of that name. */
  public void add(String name, LearnedModel model) {
    entries.put(name, new Entry(model));
    if (!ticking) {
      ticking = true;
      loop.after(SAVE_EVERY_MICROS, this::tick);
    }
  }

  /** Removes a model, and its saved state. */
  public void remove(String name) {
    entries.remove(name);
    journal.erase(TOPIC, name);
  }

  public List<ModelInfo> list() {
    return entries.keySet().stream().map(name -> info(name, null)).toList();
  }

  /** Returns the learning curves of the first models that have one, by name. */
  public Map<String, List<LearningCurve.Point>> curves(int limit) {
    Map<String, List<LearningCurve.Point>> curves = new TreeMap<>();
    entries.forEach(
        (name, entry) -> {
          if (curves.size() < limit && !entry.model.curve().isEmpty()) {
            curves.put(name, entry.model.curve());
          }
        });
    return curves;
  }

  /** Returns a model with its state, or throws a 404. */
  public ModelInfo describe(String name) {
    return info(name, Wire.tree(entry(name).model.state()));
  }

  /** Resets a model, or throws a 404. It calls back once a restart cannot undo that. */
  public void reset(String name, Consumer<ModelInfo> durable) {
    Entry entry = entry(name);
    entry.model.reset();
    ModelInfo afresh = info(name, null);
    save(name, entry, () -> durable.accept(afresh));
  }

  /** Queues the writes of all that has changed, as the node stops. */
  public void flush() {
    saveChanged(entry -> true);
  }

  private void tick() {
    // One write at a time for each, so that a stalled disk gathers no copies.
    saveChanged(entry -> entry.writesOpen == 0);
    loop.after(SAVE_EVERY_MICROS, this::tick);
  }

  private void saveChanged(Predicate<Entry> ready) {
    entries.forEach(
        (name, entry) -> {
          if (entry.model.counts().samples() != entry.savedSamples && ready.test(entry)) {
            save(name, entry, () -> {});
          }
        });
  }

  private void save(String name, Entry entry, Runnable durable) {
    entry.savedSamples = entry.model.counts().samples();
    entry.writesOpen++;
    journal.put(
        TOPIC,
        name,
        entry.model.state(),
        () -> {
          entry.writesOpen--;
          durable.run();
        });
  }

  private ModelInfo info(String name, @Nullable JsonNode state) {
    LearnedModel model = entry(name).model;
    LearnedModel.Counts counts = model.counts();
    return new ModelInfo(
        name,
        counts.samples(),
        counts.refused(),
        counts.parameters(),
        model.comparison().orElse(null),
        state);
  }

  private Entry entry(String name) {
    Entry entry = entries.get(name);
    if (entry == null) {
      throw new EdgewiseException(404, "no model '" + name + "'; 'edgewise models' lists them");
    }
    return entry;
  }
}
