/* Turns a driver's result into our status and message. */
#include "gpu/driver/driver.h"

yf_status yf_driver_fail(const yf_driver_api *driver, CUresult result, const char *action,
                         yf_error *error)
{
    const char *cause = driver->vendor->explain(driver, result);
    return yf_fail(error, (int)result == YF_CU_OUT_OF_MEMORY ? YF_ERROR_NO_MEMORY : YF_ERROR_DEVICE,
                   "%s cannot %s: %s (error %d)", driver->vendor->runtime, action,
                   cause ? cause : "unknown cause", result);
}
