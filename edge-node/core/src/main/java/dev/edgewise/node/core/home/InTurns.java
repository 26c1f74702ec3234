package dev.edgewise.node.core.home;

import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import java.util.List;
import java.util.function.BiConsumer;

/** Takes an asynchronous step for each item of a list, a few at a time, until one is refused. */
final class InTurns {
  private InTurns() {}

  static <T> void forEach(
      Loop loop, List<T> items, BiConsumer<T, Reply<Boolean>> step, Reply<Boolean> done) {
    if (items.isEmpty()) {
      done.ok(true);
      return;
    }
    int count = Math.min(items.size(), loop.stepsPerTurn());
    List<T> rest = items.subList(count, items.size());
    Reply<Boolean> turn =
        rest.isEmpty()
            ? done
            : done.after(all -> loop.after(0, () -> forEach(loop, rest, step, done)));
    Reply<Boolean> each = turn.afterAll(count, true);
    items.subList(0, count).forEach(item -> step.accept(item, each));
  }
}
