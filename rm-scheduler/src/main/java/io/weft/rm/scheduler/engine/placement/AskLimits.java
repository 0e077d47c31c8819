package io.weft.rm.scheduler.engine.placement;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.weft.common.errors.WeftException;
import io.weft.rm.scheduler.Ask;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.accounts.SchedulerApplication;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the memory that ApplicationMasters can make the scheduler spend. An entry is an ask, a
 * host or rack that an ask names, or a name on a blacklist.
 */
final class AskLimits {
  private static final int MAX_ASKS = 100_000;
  private static final int MAX_CONTAINERS_ASKED_FOR = 1_000_000;
  private static final int MAX_ENTRIES_PER_APPLICATION = 200_000;
  private static final int MAX_ENTRIES_PER_USER = 500_000;

  /** The longest host name, with a port. */
  private static final int MAX_NAME_CHARS = 261;

  private static final String FULL =
      ("An application may have %d asks, places in them and blacklist entries at a time, and all of"
              + " one user's may have %d.")
          .formatted(MAX_ENTRIES_PER_APPLICATION, MAX_ENTRIES_PER_USER);
  private static final String LONG_NAME =
      "The name of a host, a rack or a label may have " + MAX_NAME_CHARS + " characters.";

  private final Multiset<SchedulerApplication> byApplication = HashMultiset.create();
  private final Multiset<String> byUser = HashMultiset.create();

  static int entriesOf(Ask ask) {
    return 1 + ask.hosts().size() + ask.racks().size();
  }

  /** How many more entries there are once the ask has replaced the demand's, if there is one. */
  static int growth(Ask ask, @Nullable Demand replaced) {
    return entriesOf(ask) - (replaced == null ? 0 : entriesOf(replaced.ask()));
  }

  boolean hasRoom(SchedulerApplication application, int more) {
    return more <= 0
        || (byApplication.count(application) + more <= MAX_ENTRIES_PER_APPLICATION
            && byUser.count(application.user()) + more <= MAX_ENTRIES_PER_USER);
  }

  void add(SchedulerApplication application, int entries) {
    if (entries != 0) {
      byApplication.setCount(application, byApplication.count(application) + entries);
      byUser.setCount(application.user(), byUser.count(application.user()) + entries);
    }
  }

  Optional<WeftException> refusalOf(
      SchedulerApplication application, Ask ask, @Nullable Demand replaced) {
    int withdrawn = replaced == null ? 0 : replaced.count();
    String problem = null;
    if (ask.count() < 0 || ask.resources().hasNegative()) {
      problem = "An ask cannot be for a negative amount.";
    } else if (application.containersAskedFor() - withdrawn + ask.count()
        > MAX_CONTAINERS_ASKED_FOR) {
      problem = "An application may ask for " + MAX_CONTAINERS_ASKED_FOR + " containers at a time.";
    } else if (withdrawn == 0 && application.asks().size() >= MAX_ASKS) {
      problem = "An application may have " + MAX_ASKS + " asks at a time.";
    } else if (!hasRoom(application, growth(ask, replaced))) {
      problem = FULL;
    } else if (ask.label().length() > MAX_NAME_CHARS
        || hasLongName(ask.hosts().keySet())
        || hasLongName(ask.racks().keySet())) {
      problem = LONG_NAME;
    } else if (ask.allowsNoNode()) {
      problem = "An ask with strict locality must name a host or a rack.";
    }
    return Optional.ofNullable(problem).map(WeftException::invalidRequest);
  }

  void checkBlacklisting(SchedulerApplication application, Collection<String> additions) {
    if (hasLongName(additions)) {
      throw WeftException.invalidRequest(LONG_NAME);
    }
    if (!hasRoom(application, additions.size())) {
      throw WeftException.invalidRequest(FULL);
    }
  }

  private static boolean hasLongName(Collection<String> names) {
    return !names.isEmpty() && names.stream().anyMatch(name -> name.length() > MAX_NAME_CHARS);
  }
}
