package dev.edgewise.node.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.node.content.ContentStores;
import dev.edgewise.node.server.TestNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CredentialConfigTest {
  @TempDir Path home;

  private NodeConfig with(String entry) {
    return TestNode.config(
        home, "a", "cache: {origins: ['https://h/'], credentials: [{" + entry + "}]}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tenants: [a], type: s3, file: /k                                      | [0]: prefix is needed
          prefix: 'https://g/', tenants: [a], type: s3, file: /k                | not under any of cache.origins
          prefix: 'https://u:hunter2@h/', tenants: [a], type: s3, file: /k      | without a user name
          prefix: 'https://h/?key=hunter2', tenants: [a], type: s3, file: /k    | without a query
          prefix: 'https://h/', type: s3, file: /k                              | tenants is needed
          prefix: 'https://h/', tenants: [a b], type: s3, file: /k              | not the name of a tenant
          prefix: 'https://h/', tenants: [a], file: /k                          | basic, bearer or s3
          prefix: 'https://h/', tenants: [a], type: bearer, file: hunter2       | absolute path
          prefix: 'https://h/', tenants: [a], type: bearer, token: hunter2      | unknown field
          prefix: 'https://h/', tenants: [a], type: basic, file: /k, region: r  | only for the type s3
          prefix: 'https://h/', tenants: [a], type: s3, file: /k, region: a/b   | like eu-west-1
          prefix: 'https://h', tenants: [a], type: s3, file: /k}, {prefix: 'https://H/', tenants: [b, a], type: s3, file: /l | [1]: an earlier entry
          """)
  void mistakeIsNamedWithoutASecret(String entry, String complaint) {
    assertThatThrownBy(() -> with(entry))
        .hasMessageContainingAll("cache.credentials[", complaint)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void missingFileStopsTheNode() {
    Path file = home.resolve("absent");
    NodeConfig config =
        with("prefix: 'https://h/', tenants: ['*'], type: S3, file: '" + file + "'");

    assertThat(config.cache().secretFiles()).containsExactly(file);
    assertThatThrownBy(() -> ContentStores.open(config.content(home)))
        .hasMessage("cache.credentials: " + file + " does not exist");
  }
}
