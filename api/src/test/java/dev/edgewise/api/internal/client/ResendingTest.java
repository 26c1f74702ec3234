package dev.edgewise.api.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ResendingTest {
  private final Resending resending = new Resending();

  @Test
  void aJobThatNoNodeCanHaveIsSentAnew() {
    assertThat(
            resending.triesNextAfter(
                "a", 503, Unanswered.mark(new RuntimeException("refused"), false)))
        .isTrue();
    assertThat(resending.goesOn()).as("with no node ever reached").isFalse();
    assertThat(triesNextAfter("b", 503, "b takes no new jobs: it is draining")).isTrue();

    assertThat(resending.sentTo()).isNull();
    assertThat(resending.goesOn()).isTrue();
  }

  @Test
  void theFirstNodeThatMayHaveItIsNamedUntilItIsKnownNotTo() {
    resending.triesNextAfter("a", 503, Unanswered.mark(new RuntimeException("reset"), true));

    assertThat(
            triesNextAfter(
                "b", 503, "cannot be passed on yet: a takes no new jobs: its disk is full"))
        .isTrue();
    assertThat(triesNextAfter("c", 404, "no such route; /v1/openapi.yaml lists them")).isTrue();
    assertThat(resending.sentTo()).isEqualTo("a");
    assertThat(resending.finalMessage("no answer")).contains("a may have it");
    assertThat(triesNextAfter("b", 410, "a has drained and gone")).isTrue();
    assertThat(resending.sentTo()).isNull();
  }

  @Test
  void aRefusalOfTheJobItselfIsFinal() {
    assertThat(triesNextAfter("a", 400, "no such function")).isFalse();
    triesNextAfter("a", 503, "its home did not answer in time");
    assertThat(triesNextAfter("b", 409, "the id belongs to a job with other content")).isFalse();
  }

  private boolean triesNextAfter(String node, int status, String detail) {
    return resending.triesNextAfter(node, status, new RuntimeException(detail));
  }
}
