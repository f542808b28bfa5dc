"""The library's Robot keywords, by topic. They are thin: the work is done in `crawl`, `oracle` and `journeys`."""
