package dev.edgewise.api.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.JobSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImageNameTest {
  private static final String DIGEST = "@sha256:" + "a".repeat(64);

  @ParameterizedTest
  @CsvSource({
    "alpine, docker.io/library/alpine:latest",
    "team/app:1.2, docker.io/team/app:1.2",
    "index.docker.io/alpine:3, docker.io/library/alpine:3",
    "localhost/app, localhost/app:latest",
    "Example.org:5000/a/b_c:V1, example.org:5000/a/b_c:V1",
    "[::1]:5000/app, [::1]:5000/app:latest"
  })
  void nameIsMadeWhole(String typed, String whole) {
    assertThat(ImageName.parse(typed)).hasToString(whole);
  }

  @Test
  void digestWinsOverATag() {
    assertThat(ImageName.parse("alpine:3" + DIGEST))
        .hasToString("docker.io/library/alpine" + DIGEST);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "--privileged",
        "App",
        "a b",
        "docker-archive:/etc/x.tar",
        "dir:/",
        "a.org/../b",
        "a//b"
      })
  void whatIsNoNameIsRefused(String typed) {
    assertThatThrownBy(() -> JobSpec.command("x").image(typed).build())
        .hasMessageStartingWith("image must be");
  }

  @Test
  void prefixCoversWholeNamesOnly() {
    String team = ImageName.prefix("https://Example.org/team/");

    assertThat(ImageName.parse("example.org/team/app").isUnder(team)).isTrue();
    assertThat(ImageName.parse("example.org/teammate/app").isUnder(team)).isFalse();
    assertThat(ImageName.parse("example.org.test/app").isUnder(ImageName.prefix("example.org")))
        .isFalse();
    assertThatThrownBy(() -> ImageName.prefix("*.example.org"))
        .hasMessageContaining("is not a registry");
  }
}
