package dev.restmapper.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class TokenBucketTest {
  @Property(seed = "11", tries = 300)
  void neverGivesMoreThanBurstPlusRateTimesTime(
      @ForAll @IntRange(min = 1, max = 12) int burst,
      @ForAll @IntRange(min = 1, max = 300) int refill,
      @ForAll @Size(max = 150) List<@IntRange(max = 400) Integer> gaps) {
    TokenBucket bucket = new TokenBucket(burst, refill);
    List<Long> spent = new ArrayList<>();
    long now = -5000;
    for (int gap : gaps) {
      now += gap % 3 == 0 ? gap : 0;
      long wait = bucket.nanosUntilToken(now);
      boolean taken = bucket.tryTake(now);
      assertThat(taken).isEqualTo(wait == 0);
      if (taken && gap % 5 == 0) {
        bucket.refund(now);
      } else if (taken) {
        spent.add(now);
      }
    }
    for (int from = 0; from < spent.size(); from++) {
      for (int to = from; to < spent.size(); to++) {
        assertThat(to - from + 1L)
            .isLessThanOrEqualTo(burst + (spent.get(to) - spent.get(from)) / refill);
      }
    }
  }

  @Test
  void theWaitIsExactAndARefundNeverOverfills() {
    TokenBucket bucket = new TokenBucket(1, 100);
    assertThat(bucket.tryTake(0)).isTrue();
    assertThat(bucket.nanosUntilToken(30)).isEqualTo(70);
    assertThat(bucket.tryTake(99)).isFalse();
    assertThat(bucket.tryTake(100)).isTrue();
    bucket.refund(500);
    assertThat(bucket.tryTake(500)).isTrue();
    assertThat(bucket.tryTake(500)).isFalse();
  }
}
