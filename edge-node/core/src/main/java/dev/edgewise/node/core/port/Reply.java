package dev.edgewise.node.core.port;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import java.util.Collection;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes the answer to a request: exactly one of the two calls, on the node's loop. */
public interface Reply<T> {
  void ok(T answer);

  void refuse(EdgewiseException refusal);

  /** Returns a reply that passes refusals on to this one and answers to the next step. */
  default <U> Reply<U> after(Consumer<U> nextStep) {
    return of(nextStep, this::refuse);
  }

  /**
   * Returns a reply for so many answers. After the last, this one gets the first refusal or the
   * value. The count must be at least 1; see {@link #forAll} for items that may be none.
   */
  default <U> Reply<U> afterAll(int count, T value) {
    return new Reply<>() {
      private int left = count;
      private @Nullable EdgewiseException first;

      @Override
      public void ok(U answer) {
        countDown();
      }

      @Override
      public void refuse(EdgewiseException refusal) {
        first = requireNonNullElse(first, refusal);
        countDown();
      }

      private void countDown() {
        if (--left == 0) {
          Optional.ofNullable(first)
              .ifPresentOrElse(Reply.this::refuse, () -> Reply.this.ok(value));
        }
      }
    };
  }

  /** Returns a reply that gives this one what the function makes of an answer. */
  default <U> Reply<U> mapping(Function<U, T> function) {
    return after(answer -> ok(function.apply(answer)));
  }

  /** Returns a reply that takes a step before it passes either outcome on to this one. */
  default Reply<T> following(Runnable step) {
    return of(
        answer -> {
          step.run();
          ok(answer);
        },
        refusal -> {
          step.run();
          refuse(refusal);
        });
  }

  /**
   * Begins a step for each item, and answers once all have. The refusal is the first of theirs.
   * With no items, it answers from inside this call.
   */
  static <I> void forAll(
      Collection<I> items, BiConsumer<I, Reply<Boolean>> step, Reply<Boolean> done) {
    if (items.isEmpty()) {
      done.ok(true);
    } else {
      Reply<Boolean> each = done.afterAll(items.size(), true);
      items.forEach(item -> step.accept(item, each));
    }
  }

  /** Returns a reply that takes the same step after an answer and after a refusal. */
  static <T> Reply<T> always(Runnable step) {
    return of(answer -> step.run(), refusal -> step.run());
  }

  /** Returns a reply for a request whose answer nothing depends on. */
  static <T> Reply<T> ignored() {
    return of(answer -> {}, refusal -> {});
  }

  static <T> Reply<T> of(Consumer<T> onAnswer, Consumer<EdgewiseException> onRefusal) {
    return new Reply<>() {
      @Override
      public void ok(T answer) {
        onAnswer.accept(answer);
      }

      @Override
      public void refuse(EdgewiseException refusal) {
        onRefusal.accept(refusal);
      }
    };
  }
}
