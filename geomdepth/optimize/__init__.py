"""Linear and quadratic programs: floats propose, rationals confirm or finish the job."""
