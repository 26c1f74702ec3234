package dev.edgewise.api.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WebAddressTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
      HTTP://My_Store,                   http://my_store:80/
      https://bücher.test:/é 😀?q=ü#x,    https://xn--bcher-kva.test:443/%C3%A9%20%F0%9F%98%80?q=%C3%BC
      http://a/b|{c}^[d]\\?e[]=f|g+h?,   http://a:80/b%7C%7Bc%7D%5E%5Bd%5D%5C?e[]=f%7Cg+h?
      http://a/100%/%2f%7e?s=%2B%,       http://a:80/100%25/%2f%7e?s=%2B%25
      http://me:p@ss@[::1]:81//b,        http://[::1]:81//b
      http://a\\@b/,                     http://b:80/
      http://a/b/../../c/./d/..,         http://a:80/c/
      """)
  void urlIsTakenAsCurlTakesIt(String typed, String sent) {
    WebAddress url = WebAddress.parse(typed);

    assertThat(url.server() + url.target()).isEqualTo(sent);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
      g h,          http://a:80/b/c/g%20h
      ../../../g,   http://a:80/g
      /g?y,         http://a:80/g?y
      ?y,           http://a:80/b/c/d?y
      '#s',         http://a:80/b/c/d?q
      //x_y,        http://x_y:80/
      HTTPS://x/g,  https://x:443/g
      """)
  void locationIsResolved(String location, String sent) {
    WebAddress url = WebAddress.parse("http://a/b/c/d?q").resolve(location);

    assertThat(url.server() + url.target()).isEqualTo(sent);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a/b",
        "http:///a",
        "http://a b/",
        "http://a:65536/",
        "http://a:b/",
        "http://[x]/",
        "http://a%2fb/",
        "http://a/b\r\nc: d",
        "http://faß.test/",
        "http://a℀b/"
      })
  void whatIsNoUrlIsRefused(String typed) {
    assertThatIllegalArgumentException().isThrownBy(() -> WebAddress.parse(typed));
  }

  @Test
  void secretsAreNotShown() {
    String url = "https://me:secret@a/b@c?sig=secret";

    assertThat(WebAddress.shown(url)).isEqualTo("https://a/b@c");
    assertThat(WebAddress.parse(url)).hasToString("https://a/b@c");
  }
}
