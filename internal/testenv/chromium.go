package testenv

// FindChromium returns the path of the browser.
func FindChromium() (string, error) {
	return findProgram("HONGBAO_TEST_CHROMIUM", "chromium", "chromium-browser", "google-chrome")
}
