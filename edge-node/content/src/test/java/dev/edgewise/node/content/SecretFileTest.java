package dev.edgewise.node.content;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.internal.format.WebAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretFileTest {
  @TempDir Path directory;

  private SecretFile file(String text) throws IOException {
    return new SecretFile(Files.writeString(directory.resolve("secret"), text));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"hunter2", "hunter2\n", "hunter2\r\n", "\uFEFFhunter2\r\n", "\n hunter2 \n\n"})
  void tokenIsReadHoweverAnEditorSavedIt(String text) throws IOException {
    OriginRequest request =
        new Credential.Bearer(file(text)).authorize(WebAddress.parse("https://h/"));

    assertThat(request.credentials()).containsEntry("Authorization", "Bearer hunter2");
    assertThat(request.toString()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "Bearer hunter2", "\"hunter2\"", "hunter2\nhunter3", "hunter2é"})
  void malformedSecretIsNamedButNotShown(String text) throws IOException {
    SecretFile file = file(text);

    assertThat(
            new Credential[] {
              new Credential.Bearer(file), new Credential.Basic(file), new Credential.S3(file, "r")
            })
        .allSatisfy(
            credential ->
                assertThatThrownBy(credential::check)
                    .hasMessageStartingWith("cache.credentials: " + file)
                    .hasMessageNotContaining("hunter"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "AWS_ACCESS_KEY_ID=id\nAWS_SECRET_ACCESS_KEY=k/e+y=\nAWS_SESSION_TOKEN=",
        "\uFEFFexport AWS_SECRET_ACCESS_KEY='k/e+y='\r\nexport AWS_ACCESS_KEY_ID=\"id\"\r\n",
        "[lab]\n# aws_access_key_id = old\naws_access_key_id = id\naws_secret_access_key = k/e+y=\n"
      })
  void keysAreReadAsShellsAndToolsWriteThem(String text) throws IOException {
    assertThat(S3Keys.read(file(text))).isEqualTo(new S3Keys("id", "k/e+y=", null));
  }

  @Test
  void twoProfilesAreNotChosenBetween() {
    assertThatThrownBy(
            () -> S3Keys.read(file("[a]\naws_access_key_id=1\n[b]\naws_access_key_id=2")))
        .hasMessageContaining("sets AWS_ACCESS_KEY_ID more than once");
  }

  @Test
  void otherEncodingsAndDirectoriesAreRefused() throws IOException {
    Path wide = Files.writeString(directory.resolve("wide"), "hunter2", UTF_16);

    assertThatThrownBy(new SecretFile(wide)::lines).hasMessageEndingWith("must be saved as UTF-8");
    assertThatThrownBy(new SecretFile(directory)::lines).hasMessageContaining("a plain file");
  }
}
