package dev.edgewise.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.internal.TypedInput;
import dev.edgewise.api.internal.Wire;
import io.vertx.core.json.JsonObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallSpecTest {
  private static JobSpec read(String json) {
    return TypedInput.JSON.read(json.replace('`', '"').getBytes(UTF_8), JobSpec.class);
  }

  @Test
  void bytesComeBackEqualSoThatResendingIsSafe() {
    JobSpec call =
        JobSpec.function("f").contentType("image/png").payload(new byte[] {-1, 0}).build();

    assertThat(read("{`function`: `f`, `contentType`: `image/png`, `payload`: `/wA=`}"))
        .isEqualTo(call);
    assertThat(Wire.readBack(call, JobSpec.class)).isEqualTo(call);
  }

  @Test
  void clientThatKnowsNoFunctionsCanReadACall() {
    JsonObject json = JobSpec.function("f").payload(1).build().toJson();

    json.remove("function");

    assertThat(JobSpec.fromJson(json).handler()).isEqualTo("function:f");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{`function`: `f`, `command`: [`x`]} | one of command, handler and function",
        "{`function`: `f`, `handler`: `h`} | one of command, handler and function",
        "{`function`: `a/b`} | a function's name must be",
        "{`function`: `f`, `env`: {`A`: `b`}} | deploy its function with them",
        "{`function`: `f`, `outputs`: [`o`]} | no workers, tune or outputs",
        "{`function`: `f`, `preemptible`: true} | never paused",
        "{`function`: `f`, `payload`: 1, `inputs`: [`http://a.invalid/b`]} | or one input",
        "{`function`: `f`, `contentType`: `a/b`, `payload`: `*`} | must be a string in base64",
        "{`function`: `f`, `contentType`: `a\\r\\nb: c`} | printable ASCII",
        "{`function`: `f`, `deadline`: `0s`} | deadline must be above zero",
        "{`command`: [`x`], `journal`: false} | go with a function"
      },
      quoteCharacter = '"')
  void mistakeIsNamed(String json, String complaint) {
    assertThatThrownBy(() -> read(json)).hasMessageContaining(complaint);
  }
}
