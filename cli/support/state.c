#include "support/state.h"

#include "support/duration.h"

enum { WARNING_LEAD_MICROSECONDS = 60000000 };

void warn_about_state(const idmint_state_info *state)
{
    if (state->at_risk)
        report_warning("only chance keeps these IDs apart from those of other processes: %s; set "
                       "IDMINT_STATE to a directory that can be written",
                       state->fallback_cause);
    if (state->lead_microseconds > WARNING_LEAD_MICROSECONDS)
        report_warning("IDs are %s ahead of the clock; if the clock was wrong and is right now, "
                       "run 'idmint state reset --yes'",
                       duration_text_of(state->lead_microseconds).text);
}

time_text time_text_of(idmint_instant time)
{
    time_text result;
    if (idmint_instant_format(time, result.text, sizeof result.text, NULL) != IDMINT_OK)
        return (time_text){"out of range"};
    return result;
}
