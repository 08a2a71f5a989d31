"""Our side of each case. Every public function returns a `Job`."""
