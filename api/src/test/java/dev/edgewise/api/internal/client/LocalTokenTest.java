package dev.edgewise.api.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LocalTokenTest {
  @TempDir Path home;

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aClientFindsTheTokenThatANodeMadeAndOtherUsersCannotReadIt() throws IOException {
    Map<String, String> environment = Map.of("HOME", home.toString());
    assertThat(LocalToken.find(environment)).isEmpty();

    String token = LocalToken.findOrCreate(environment);

    assertThat(token).hasSize(64);
    assertThat(LocalToken.find(environment)).contains(token);
    assertThat(Files.getPosixFilePermissions(home.resolve(".edgewise/token")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void nodesThatStartTogetherAgreeOnOneToken() throws Exception {
    Callable<String> node = () -> LocalToken.findOrCreate(Map.of("EDGEWISE_HOME", home.toString()));
    ExecutorService threads = Executors.newFixedThreadPool(8);
    Set<String> tokens = new HashSet<>();
    for (Future<String> token : threads.invokeAll(Collections.nCopies(8, node))) {
      tokens.add(token.get());
    }
    threads.shutdown();

    assertThat(tokens).hasSize(1);
    assertThat(home.toFile().list()).containsExactly("token");
  }
}
