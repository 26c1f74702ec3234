package dev.edgewise.node.transport.trust;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SiteKeyTest {
  private static final SiteKey KEY = SiteKey.derive("secret", "here");

  @Test
  void namesTheSameClusterAsTheFirstRelease() {
    assertThat(KEY.fingerprint()).isEqualTo("d5945a38989f9bf9");
  }

  @Test
  void decryptsOnlyWhatTheSiteEncryptedForThatPlace() {
    byte[] plain = "an entry".getBytes(UTF_8);
    byte[] encrypted = KEY.encrypt(plain, "load/a");
    byte[] altered = encrypted.clone();
    altered[3] ^= 1;

    assertThat(new String(encrypted, UTF_8)).doesNotContain("an entry");
    assertThat(SiteKey.derive("secret", "here").decrypt(encrypted, "load/a")).hasValue(plain);
    assertThat(KEY.decrypt(encrypted, "load/b")).isEmpty();
    assertThat(KEY.decrypt(altered, "load/a")).isEmpty();
    assertThat(KEY.decrypt(new byte[0], "load/a")).isEmpty();
    assertThat(SiteKey.derive("secret", "there").decrypt(encrypted, "load/a")).isEmpty();
  }
}
