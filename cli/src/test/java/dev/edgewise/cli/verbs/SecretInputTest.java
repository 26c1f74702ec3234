package dev.edgewise.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.internal.SecretValue;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class SecretInputTest {
  @Test
  void onlyASingleLineLosesItsNewline() throws IOException {
    assertThat(read("pass word \n")).isEqualTo("pass word ");
    assertThat(read("password\r\n")).isEqualTo("password");
    assertThat(read("pässword")).isEqualTo("pässword");
    assertThat(read("BEGIN\nEND\n")).isEqualTo("BEGIN\nEND\n");
  }

  @Test
  void whatNoVariableCanHoldIsRefusedWithoutBeingQuoted() {
    for (String value : List.of("", "\n", "hunter\0", "hunter".repeat(6_000))) {
      assertThatThrownBy(() -> read(value))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageNotContaining("hunter");
    }
    assertThatThrownBy(() -> SecretInput.from(new ByteArrayInputStream(new byte[] {-1})))
        .hasMessageContaining("UTF-8");
    assertThat(new SecretValue("hunter").toString()).doesNotContain("hunter");
  }

  private static String read(String input) throws IOException {
    return SecretInput.from(new ByteArrayInputStream(input.getBytes(UTF_8))).text();
  }
}
