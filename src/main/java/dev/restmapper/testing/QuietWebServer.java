package dev.restmapper.testing;

import io.fabric8.mockwebserver.MockWebServer;
import java.util.logging.Filter;
import java.util.logging.Logger;

/**
 * fabric8's web server, without its log of every request. All its instances share one logger, and
 * begin each line with their own name, so a filter drops the lines of this class and no others. It
 * lets them through for a user who has given that logger a level.
 */
final class QuietWebServer extends MockWebServer {
  private static final String NAME = "DiscoveryMockServer";

  /** Kept here, because a logger that nobody holds loses its filter. */
  private static final Logger SHARED = Logger.getLogger(MockWebServer.class.getName());

  static {
    Filter earlier = SHARED.getFilter();
    SHARED.setFilter(
        line ->
            (SHARED.getLevel() != null || !String.valueOf(line.getMessage()).startsWith(NAME))
                && (earlier == null || earlier.isLoggable(line)));
  }

  @Override
  public String toString() {
    return NAME + "[" + getPort() + "]";
  }
}
