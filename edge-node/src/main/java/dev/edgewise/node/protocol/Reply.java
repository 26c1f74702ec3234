package dev.edgewise.node.protocol;

import dev.edgewise.api.EdgewiseException;
import java.util.function.Consumer;

/** Takes the answer to a request: exactly one of the two calls, on the node's loop. */
public interface Reply<T> {
  void ok(T answer);

  void refuse(EdgewiseException refusal);

  /** Returns a reply that passes refusals on to this one and answers to the next step. */
  default <U> Reply<U> after(Consumer<U> nextStep) {
    return of(nextStep, this::refuse);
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
