package dev.edgewise.api.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ResendingTest {
  private final Resending resending = new Resending();

  @Test
  void aJobThatNoNodeCanHaveIsSentAnew() {
    assertThat(
            resending.survives("a", 503, Unanswered.mark(new RuntimeException("refused"), false)))
        .isTrue();
    assertThat(resending.goesOn()).as("with no node ever reached").isFalse();
    assertThat(survives("b", 503, "b takes no new jobs: it is draining")).isTrue();

    assertThat(resending.sentTo()).isNull();
    assertThat(resending.goesOn()).isTrue();
  }

  @Test
  void theFirstNodeThatMayHaveItIsNamedUntilItIsKnownNotTo() {
    resending.survives("a", 503, Unanswered.mark(new RuntimeException("reset"), true));

    assertThat(survives("b", 503, "cannot be passed on yet: a takes no new jobs: its disk is full"))
        .isTrue();
    assertThat(survives("c", 404, "no such route; /v1/openapi.yaml lists them")).isTrue();
    assertThat(resending.sentTo()).isEqualTo("a");
    assertThat(resending.lastWords("no answer")).contains("a may have it");
    assertThat(survives("b", 410, "a has drained and gone")).isTrue();
    assertThat(resending.sentTo()).isNull();
  }

  @Test
  void aRefusalOfTheJobItselfIsFinal() {
    assertThat(survives("a", 400, "no such function")).isFalse();
    survives("a", 503, "its home did not answer in time");
    assertThat(survives("b", 409, "the id belongs to a job with other content")).isFalse();
  }

  private boolean survives(String node, int status, String detail) {
    return resending.survives(node, status, new RuntimeException(detail));
  }
}
