package dev.restmapper.internal.fabric8;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResponseHeadersTest {
  @ParameterizedTest
  @CsvSource({
    "3, 3",
    "'', 0",
    "-1, 0",
    "soon, 0",
    "99999999999999999999999, 600",
    "'Thu, 1 Jan 1970 00:00:07 GMT', 7"
  })
  void retryAfterIsSecondsOrADate(String header, long seconds) {
    assertThat(ResponseHeaders.retryAfter(header, Instant.EPOCH)).hasSeconds(seconds);
  }
}
