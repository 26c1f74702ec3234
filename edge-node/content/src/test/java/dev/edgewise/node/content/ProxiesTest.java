package dev.edgewise.node.content;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.internal.format.WebAddress;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxiesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      http_proxy=p                                | http://a.test        | http://p:1080
      HTTP_PROXY=p                                | http://a.test        |
      http_proxy=p                                | https://a.test       |
      HTTPS_PROXY=https://p/                      | https://a.test       | https://p:443
      HTTPS_PROXY=q;https_proxy=u:pw@p:80         | https://a.test       | http://p:80
      ALL_PROXY=q;http_proxy=[::1]:3128           | http://a.test        | http://[::1]:3128
      ALL_PROXY=SOCKS5://p;http_proxy=            | http://a.test        | socks5://p:1080
      all_proxy=p;NO_PROXY=*                      | http://a.test        |
      all_proxy=p;NO_PROXY=b.test, .A.test        | http://a.test:81     |
      all_proxy=p;NO_PROXY=a.test                 | http://www.a.test.   |
      all_proxy=p;NO_PROXY=a.test                 | http://nota.test     | http://p:1080
      all_proxy=p;NO_PROXY=a.test;no_proxy=b.test | http://a.test        | http://p:1080
      all_proxy=p;no_proxy=192.0.2.0/25           | http://192.0.2.127   |
      all_proxy=p;no_proxy=192.0.2.0/25,2.128     | http://192.0.2.128   | http://p:1080
      all_proxy=p;no_proxy=localhost,::1          | http://[0::1]        |
      """)
  void variablesAreReadAsCurlReadsThem(String variables, String url, String proxy) {
    Map<String, String> environment =
        Stream.of(variables.split(";"))
            .map(setting -> setting.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));

    assertThat(
            new Proxies(environment).of(WebAddress.parse(url)).map(Object::toString).orElse(null))
        .isEqualTo(proxy);
  }

  @Test
  void unusableProxyIsNamedWithoutItsPassword() {
    Proxies proxies = new Proxies(Map.of("http_proxy", "ftp://me:secret@p"));

    assertThatThrownBy(() -> proxies.of(WebAddress.parse("http://a.test")))
        .hasMessageContaining("http_proxy")
        .hasMessageNotContaining("secret");
  }
}
