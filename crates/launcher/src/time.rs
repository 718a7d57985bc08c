//! Times as the launcher's lists show them.

use jiff::{Timestamp, ZonedDateTime};

/// Formats a time with no more of the date than it needs.
pub fn when(time: Timestamp) -> String {
    relative_to(&ZonedDateTime::now(), time)
}

fn relative_to(now: &ZonedDateTime, time: Timestamp) -> String {
    let time = time.to_zoned_datetime(now.time_zone().clone());
    let format = match () {
        () if time.date() == now.date() => "%H:%M",
        () if time.year() == now.year() => "%-d %b, %H:%M",
        () => "%-d %b %Y",
    };
    time.strftime(format).to_string()
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;

    use super::*;

    #[test]
    fn an_older_time_shows_more_of_its_date() {
        let at = |text: &str| text.parse::<Timestamp>().unwrap();
        let now = at("2030-03-09T12:00Z").to_zoned_datetime(TimeZone::UTC);
        assert_eq!(relative_to(&now, at("2030-03-09T08:05Z")), "08:05");
        assert_eq!(relative_to(&now, at("2030-03-08T23:59Z")), "8 Mar, 23:59");
        assert_eq!(relative_to(&now, at("2029-03-09T08:05Z")), "9 Mar 2029");
    }
}
